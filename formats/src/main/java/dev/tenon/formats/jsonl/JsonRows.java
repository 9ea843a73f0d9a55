package dev.tenon.formats.jsonl;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.core.JacksonException;
import dev.tenon.formats.rows.Comments;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.formats.rows.WindowRows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Utf8Check;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a file of JSON lines. Empty lines are passed over. Objects may also follow each
 * other with no line end between them, as Firehose writes them.
 */
final class JsonRows extends WindowRows {
  private final List<String> wanted;
  private final Bytes[] keys;
  private final RowEnd rowEnd = new RowEnd();
  private final Slice row = new Slice();
  private final Bytes extended = new Bytes();
  private final Utf8Check utf8 = new Utf8Check();
  private final Comments comments;
  private final boolean empty;
  private Map<String, @Nullable Object> fields = Map.of();
  private @Nullable String flaw;
  private long number;
  private long offset;

  JsonRows(Opening opening) throws IOException {
    super(opening);
    wanted = opening.reading().wanted();
    comments = new Comments(opening.reading().spec());
    keys = Stream.generate(Bytes::new).limit(wanted.size()).toArray(Bytes[]::new);
    try {
      empty = !in.ensure(1);
    } catch (CharacterCodingException e) {
      throw notText(file().toString());
    }
  }

  @Override
  public @Nullable RowFormat format() {
    return empty ? null : JsonLinesFormat.INSTANCE;
  }

  @Override
  public boolean next() throws IOException {
    try {
      do {
        if (in.offset() >= in.stop || !in.ensure(1)) {
          return false;
        }
        readLine();
      } while (row.length == 0 || comments.startAt(row.array, row.offset, row.offset + row.length));
    } catch (CharacterCodingException e) {
      throw notText(file().toString());
    }
    if (!utf8.holds(row)) {
      throw notText(where());
    }
    try {
      fields = JsonLine.parse(row);
      flaw = null;
      addConstants();
    } catch (JacksonException e) {
      fields = Map.of();
      flaw =
          "is not one whole JSON object, as each line must be ("
              + e.getOriginalMessage().split("[:(\n]", 2)[0].strip()
              + ")"
              + comments.advice(row);
    }
    return true;
  }

  /** Without a byte order mark and the blanks at its ends. */
  private void readLine() throws IOException {
    number++;
    int length = 0;
    rowEnd.reset();
    while (true) {
      length = rowEnd.find(in.bytes, in.position + length, in.limit) - in.position;
      if (length > MAX_ROW_BYTES) {
        throw badInput(
            "%s is longer than the limit of 32 MiB, so the rest cannot be read; mend that row.",
            where());
      }
      if (length < in.available() || in.ended) {
        break;
      }
      in.fill();
    }
    int end = in.position + length;
    int next = end < in.limit && in.bytes[end] == '\n' ? end + 1 : end;
    in.position += markAt(in.bytes, in.position, end);
    while (in.position < end && isBlank(in.bytes[in.position])) {
      in.position++;
    }
    while (end > in.position && isBlank(in.bytes[end - 1])) {
      end--;
    }
    offset = in.offset();
    row.set(in.bytes, in.position, end - in.position);
    in.position = next;
  }

  private static boolean isBlank(byte found) {
    return found == ' ' || found == '\t' || found == '\r' || found == '\n';
  }

  private void addConstants() {
    if (opening.constants().isEmpty()) {
      return;
    }
    extended.clear().put(row.array, row.offset, row.length - 1).put(fields.isEmpty() ? ' ' : ',');
    opening
        .constants()
        .forEach(
            (name, value) -> {
              if (!fields.containsKey(name)) {
                fields.put(name, value instanceof Untyped text ? text.text() : value);
                JsonLine.putMember(name, value, extended);
              }
            });
    JsonLine.close(extended);
    row.set(extended.array, 0, extended.length);
  }

  @Override
  protected void countFrom(long before) {
    number = before;
  }

  /**
   * JSON has no line break inside a text. Two braces may lie in one, and are then a wrong guess.
   */
  @Override
  protected List<Integer> startsIn(Slice sample) {
    return IntStream.range(0, sample.length)
        .filter(
            at -> RowEnd.liesAfter(sample.array, sample.offset + at, sample.offset + sample.length))
        .limit(1)
        .mapToObj(at -> at + 1)
        .toList();
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public Slice row() {
    return row;
  }

  @Override
  public long offset() {
    return direct() && opening.constants().isEmpty() ? offset : -1;
  }

  @Override
  public @Nullable Slice value(int column) {
    return Values.key(get(column), keys[column]);
  }

  @Override
  public long integer(int column) {
    return get(column) instanceof Long whole ? whole : NO_INTEGER;
  }

  @Override
  public @Nullable Object get(int column) {
    return Values.find(fields, wanted.get(column));
  }

  @Override
  public boolean has(int column) {
    return Values.has(fields, wanted.get(column));
  }

  @Override
  public List<String> names() {
    return List.copyOf(fields.keySet());
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    return fields;
  }
}
