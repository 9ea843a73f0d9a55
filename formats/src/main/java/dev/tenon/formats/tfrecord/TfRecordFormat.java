package dev.tenon.formats.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Features;

/**
 * TFRecord. A row is a whole frame, and a part of a record is entries of a {@code Features}
 * message.
 */
public final class TfRecordFormat implements RecordFormat {
  public static final TfRecordFormat INSTANCE = new TfRecordFormat();

  private TfRecordFormat() {}

  @Override
  public Format name() {
    return Format.TFRECORD;
  }

  /** A length's high bytes are zero, which text never has twice in a row, even as UTF-16. */
  @Override
  public boolean recognises(byte[] head) {
    return IntStream.range(1, Math.min(head.length, 8))
        .anyMatch(at -> head[at] == 0 && head[at - 1] == 0);
  }

  @Override
  public boolean hasHeader() {
    return false;
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public SplittableRows open(Opening opening) throws IOException {
    return new ExampleRows(opening);
  }

  /** A feature is a list, which may have one value. */
  @Override
  public Column settle(Column one, Column other) {
    boolean first = one.type() == Column.Type.LIST;
    return first == (other.type() == Column.Type.LIST)
        ? new Column(one.name(), Column.Type.TEXT)
        : Types.union(
            first ? one : Column.listOf(one.name(), one),
            first ? Column.listOf(one.name(), other) : other,
            this::settle);
  }

  @Override
  public @Nullable String refusal(Column column) {
    boolean flat =
        column.type() == Column.Type.LIST
            ? !column.fields().get(0).type().isNested()
            : !column.type().isNested();
    return flat ? null : "a TFRecord feature is one flat list";
  }

  @Override
  public @Nullable Loss loss(Note.Kind kind, Column column) {
    Column.Type stored = Examples.kind(column);
    if ((kind == Note.Kind.BEYOND_FLOAT || kind == Note.Kind.RUINED_AS_FLOAT)
        && stored == Column.Type.FLOAT) {
      return new Loss("a TFRecord float has 32 bits", kind == Note.Kind.RUINED_AS_FLOAT);
    }
    if (kind == Note.Kind.BEYOND_INT64 && stored == Column.Type.INT64) {
      return new Loss("a TFRecord integer has 64 bits and a sign", true);
    }
    return kind == Note.Kind.NULL_IN_LIST && column.type() == Column.Type.LIST
        ? new Loss("a TFRecord list has no nulls", true)
        : null;
  }

  @Override
  public byte[] rowEnd() {
    return new byte[0];
  }

  @Override
  public void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    Cast cast = new Cast(InputSpec.USUAL);
    List<String> names = shape.names();
    Features.Builder features = Features.newBuilder();
    values.forEach(
        (name, text) -> {
          int at = names.indexOf(name);
          Column own = new Column(name, Types.ofText(text.toString()));
          Column column = at < 0 ? own : Types.union(shape.columns().get(at), own, this::settle);
          // A key need not be text.
          Object value =
              text.length == 0
                  ? null
                  : Examples.kind(column) == Column.Type.TEXT
                      ? ByteString.copyFrom(text.array, text.offset, text.length)
                      : cast.to(column, new Untyped(text.toString()));
          features.putFeature(name, Examples.feature(column, value));
        });
    out.put(TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray()));
  }

  /** A feature that the shape does not list keeps its name. */
  @Override
  public Part copier(Projection projection) {
    BytesTable columns = new BytesTable(64, 1024);
    List<byte @Nullable []> prefixes = new ArrayList<>();
    for (String name :
        Stream.concat(
                projection.shape().names().stream(), projection.reading().spec().drop().stream())
            .distinct()
            .toList()) {
      columns.add(Bytes.of(name));
      prefixes.add(null);
    }
    for (Projection.Pick pick : projection.picks()) {
      String renamed = pick.target().name();
      prefixes.set(
          pick.column(),
          renamed.substring(0, renamed.length() - pick.source().length()).getBytes(UTF_8));
    }
    byte[] unlisted = projection.reading().spec().select().isEmpty() ? new byte[0] : null;
    FeatureCursor features = new FeatureCursor();
    return (row, out) -> {
      for (features.reset(row); features.next(); ) {
        int column = columns.find(features.name);
        byte[] prefix = column == BytesTable.ABSENT ? unlisted : prefixes.get(column);
        if (prefix != null) {
          features.copyTo(out, prefix);
        }
      }
    };
  }

  @Override
  public ValueReader valueReader(Shape shape) {
    return row -> {
      Map<String, @Nullable Object> fields = Examples.fields(row);
      // An empty list is how a feature has no value.
      return shape.columns().stream()
          .<@Nullable Object>map(
              column ->
                  column.type() != Column.Type.LIST && List.of().equals(fields.get(column.name()))
                      ? null
                      : fields.get(column.name()))
          .toList();
    };
  }

  @Override
  public ValueWriter valueWriter(List<Column> columns) {
    return new ValueWriter() {
      @Override
      public void append(List<@Nullable Object> values, Bytes out) {
        Features.Builder features = Features.newBuilder();
        for (int at = 0; at < columns.size(); at++) {
          features.putFeature(
              columns.get(at).name(), Examples.feature(columns.get(at), values.get(at)));
        }
        out.put(features.build().toByteArray());
      }

      @Override
      public void appendAbsent(Bytes out) {}
    };
  }

  @Override
  public RecordBuilder recordBuilder() {
    return new ExampleBuilder();
  }
}
