package dev.tenon.formats.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.rows.Types;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * JSON lines. A row is its line, and a part of a record is members of an object with a comma after
 * each.
 */
public final class JsonLinesFormat implements RecordFormat {
  public static final JsonLinesFormat INSTANCE = new JsonLinesFormat();

  private JsonLinesFormat() {}

  @Override
  public Format name() {
    return Format.JSONL;
  }

  @Override
  public boolean recognises(byte[] head) {
    return new String(head, UTF_8).matches("(?s)\uFEFF?\\s*\\{\\s*([\"}].*)?");
  }

  @Override
  public boolean hasHeader() {
    return false;
  }

  @Override
  public boolean holdsStructs() {
    return true;
  }

  @Override
  public boolean isText() {
    return true;
  }

  @Override
  public SplittableRows open(Opening opening) throws IOException {
    return new JsonRows(opening);
  }

  @Override
  public Column settle(Column one, Column other) {
    return new Column(one.name(), Column.Type.JSON);
  }

  @Override
  public @Nullable Loss loss(Note.Kind kind, Column column) {
    return kind == Note.Kind.NOT_FINITE && column.contains(field -> field.type().isFloating())
        ? new Loss(
            "JSON has no such number, so it is written as Python writes it, which strict readers"
                + " refuse",
            false)
        : null;
  }

  @Override
  public byte[] rowEnd() {
    return new byte[] {'\n'};
  }

  /** A source's first rows need not have all of these columns. */
  @Override
  public void makeRow(Shape shape, Map<String, Slice> values, Bytes out) {
    RecordFormat.super.makeRow(
        shape.with(
            values.keySet().stream()
                .map(
                    name ->
                        Column.find(shape.columns(), name)
                            .orElse(
                                new Column(
                                    name,
                                    Types.ofText(requireNonNull(values.get(name)).toString()))))
                .toList()),
        values,
        out);
  }

  @Override
  public Part copier(Projection projection) {
    Map<String, String> renamed = new HashMap<>();
    projection.picks().forEach(pick -> renamed.put(pick.source(), pick.target().name()));
    Set<String> listed = Set.copyOf(projection.shape().names());
    List<String> selected = projection.reading().spec().select();
    return (row, out) -> {
      Map<String, @Nullable Object> fields = JsonLine.parse(row);
      for (String name : selected.isEmpty() ? fields.keySet() : selected) {
        if (fields.containsKey(name)
            && (renamed.containsKey(name)
                || (!listed.contains(name) && projection.keepsUnlisted(name)))) {
          JsonLine.putMember(renamed.getOrDefault(name, name), fields.get(name), out);
        }
      }
    };
  }

  @Override
  public ValueReader valueReader(Shape shape) {
    List<String> names = shape.names();
    return row -> names.stream().<@Nullable Object>map(JsonLine.parse(row)::get).toList();
  }

  @Override
  public ValueWriter valueWriter(List<Column> columns) {
    return new ValueWriter() {
      @Override
      public void append(List<@Nullable Object> values, Bytes out) {
        for (int at = 0; at < columns.size(); at++) {
          JsonLine.putMember(columns.get(at).name(), values.get(at), out);
        }
      }

      @Override
      public void appendAbsent(Bytes out) {
        columns.forEach(column -> JsonLine.putMember(column.name(), null, out));
      }
    };
  }

  @Override
  public RecordBuilder recordBuilder() {
    return new RecordBuilder() {
      @Override
      public Bytes begin(Bytes out) {
        return out.put('{');
      }

      @Override
      public void end(Bytes out) {
        JsonLine.close(out).put('\n');
      }
    };
  }
}
