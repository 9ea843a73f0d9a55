package dev.tenon.records.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.Format;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.SplittableRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Features;

/**
 * TFRecord. A row is a whole frame, and a part of a record is entries of a {@code Features}
 * message.
 */
public final class TfRecordFormat implements RowFormat {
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
  public SplittableRows open(Window in, Path file, Reading reading, boolean direct)
      throws IOException {
    return new ExampleRows(in, file, reading, direct);
  }

  @Override
  public byte[] rowEnd() {
    return new byte[0];
  }

  @Override
  public Slice header(List<String> names) {
    return new Slice();
  }

  @Override
  public void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    List<String> names = shape.names();
    Features.Builder features = Features.newBuilder();
    values.forEach(
        (name, text) -> {
          int at = names.indexOf(name);
          Column.Type type =
              Collections.max(
                  List.of(
                      at < 0 ? Column.Type.NONE : shape.columns().get(at).type(),
                      Column.typeOf(text.toString())));
          Object value = type.parse(text.toString());
          // A key need not be text.
          features.putFeature(
              name,
              Examples.feature(
                  type,
                  value instanceof String
                      ? ByteString.copyFrom(text.array, text.offset, text.length)
                      : value));
        });
    out.put(TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray()));
  }

  /** A feature that the shape does not list keeps its name. */
  @Override
  public Part copier(Projection projection) {
    BytesTable columns = new BytesTable(64, 1024);
    List<byte @Nullable []> prefixes = new ArrayList<>();
    for (String name : projection.shape().names()) {
      String renamed = projection.renamed().get(columns.add(Bytes.of(name)));
      prefixes.add(
          renamed == null
              ? null
              : renamed.substring(0, renamed.length() - name.length()).getBytes(UTF_8));
    }
    byte[] none = {};
    FeatureCursor features = new FeatureCursor();
    return (row, out) -> {
      for (features.reset(row); features.next(); ) {
        int column = columns.find(features.name);
        byte[] prefix = column == BytesTable.ABSENT ? none : prefixes.get(column);
        if (prefix != null) {
          features.copyTo(out, prefix);
        }
      }
    };
  }

  @Override
  public ValueReader valueReader(Shape shape) {
    List<String> names = shape.names();
    return row -> names.stream().map(Examples.fields(row)::get).toList();
  }

  @Override
  public ValueWriter valueWriter(List<Column> columns) {
    return new ValueWriter() {
      @Override
      public void append(List<@Nullable Object> values, Bytes out) {
        Features.Builder features = Features.newBuilder();
        for (int at = 0; at < columns.size(); at++) {
          features.putFeature(
              columns.get(at).name(), Examples.feature(columns.get(at).type(), values.get(at)));
        }
        out.put(features.build().toByteArray());
      }

      @Override
      public void appendAbsent(Bytes out) {}
    };
  }

  @Override
  public RecordBuilder recordBuilder() {
    Bytes entries = new Bytes();
    CRC32C crc = new CRC32C();
    return new RecordBuilder() {
      @Override
      public Bytes begin(Bytes out) {
        return entries.clear();
      }

      @Override
      public void end(Bytes out) {
        int begin = TfRecord.begin(out);
        TfRecord.end(out.put(Wire.FIELD_1).putVarint(entries.length).put(entries), begin, crc);
      }
    };
  }
}
