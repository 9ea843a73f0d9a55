package dev.tenon.formats.csv;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Comments;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits bytes into rows and cells. It knows nothing of headers or encodings. */
final class CsvScanner {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH = 0x8080808080808080L;
  private static final int NEED_MORE = -1;

  private final Window in;
  private final byte delimiter;
  final CsvDialect dialect;
  private final Comments comments;
  private final Bytes unquoted = new Bytes();
  private final Slice cell = new Slice();
  private int[] starts = new int[16];
  private int[] ends = new int[16];
  private boolean[] quoted = new boolean[16];
  private int cells;
  private boolean hasQuotes;
  private boolean literalQuote;
  private long allBits;

  /** The row as it stands in the input, without its line end. */
  final Slice raw = new Slice();

  long offset;
  long number;

  /** Text follows a closing quote. */
  boolean strayText;

  /** A quote holds a line break. */
  boolean spansLines;

  /** The row is the last, and has no line end. */
  boolean unended;

  /** Damage after which no row can be told from the next. */
  static final class Broken extends IOException {
    private static final long serialVersionUID = 1;

    Broken(String phrase) {
      super(phrase);
    }
  }

  /** For rows in standard form, of which none is a comment. */
  CsvScanner(Window in) {
    this(in, CsvDialect.STANDARD, new Comments(InputSpec.USUAL));
  }

  CsvScanner(Window in, CsvDialect dialect, Comments comments) {
    this.in = in;
    this.comments = comments;
    this.dialect = dialect;
    delimiter = (byte) dialect.delimiter();
  }

  boolean next() throws IOException {
    if (in.offset() >= in.stop || !in.ensure(1)) {
      return false;
    }
    offset = in.offset();
    number++;
    in.ensure(comments.length());
    boolean comment = comments.startAt(in.bytes, in.position, in.limit);
    while (true) {
      int end = comment ? passComment() : split();
      if ((end == NEED_MORE ? in.available() - 1 : end - in.position) > Rows.MAX_ROW_BYTES) {
        throw new Broken(
            hasQuotes
                ? "has a quote that is not closed within the limit of 32 MiB"
                : "is longer than the limit of 32 MiB");
      }
      // A CR at the window's end may be half of a CRLF.
      if (end != NEED_MORE && (end + 1 < in.limit || in.ended)) {
        raw.set(in.bytes, in.position, end - in.position);
        unended = end == in.limit;
        boolean crlf = end + 1 < in.limit && in.bytes[end] == '\r' && in.bytes[end + 1] == '\n';
        in.position = Math.min(in.limit, end + (crlf ? 2 : 1));
        return true;
      }
      in.fill();
    }
  }

  /** A comment is a row with no cells, in which a quote opens nothing. Returns where it ends. */
  private int passComment() {
    cells = 0;
    hasQuotes = false;
    for (int at = in.position; at < in.limit; at++) {
      if (in.bytes[at] == '\n' || in.bytes[at] == '\r') {
        return at;
      }
    }
    return in.ended ? in.limit : NEED_MORE;
  }

  /** Finds the cells of a row with no quotes eight bytes at a time. Returns where the row ends. */
  private int split() throws Broken {
    byte[] bytes = in.bytes;
    int limit = in.limit;
    long delimiters = ONES * delimiter;
    long seen = 0;
    int start = in.position;
    cells = 0;
    hasQuotes = false;
    literalQuote = false;
    strayText = false;
    spansLines = false;
    for (int word = start; word < limit; word += 8) {
      long eight = (long) Bytes.LONG.get(bytes, word);
      seen |= eight;
      // Flipping one bit puts the quote below the space, with the line ends, so that one
      // subtraction finds all three. This may flag a byte too many, never one too few.
      long suspects =
          (((eight ^ delimiters) - ONES) | ((eight ^ (ONES * 2)) - ONES * 0x21)) & ~eight & HIGH;
      for (; suspects != 0; suspects &= suspects - 1) {
        int at = word + (Long.numberOfTrailingZeros(suspects) >>> 3);
        if (at >= limit) {
          break;
        }
        byte found = bytes[at];
        if (found == delimiter) {
          addCell(start, at, false);
          start = at + 1;
        } else if (found == '\n' || found == '\r') {
          addCell(start, at, false);
          allBits = seen;
          return at;
        } else if (found == '"' && dialect.quotes()) {
          return splitQuoted();
        } else if (found == '"') {
          literalQuote = true;
        }
      }
    }
    addCell(start, limit, false);
    allBits = seen;
    return in.ended ? limit : NEED_MORE;
  }

  private int splitQuoted() throws Broken {
    byte[] bytes = in.bytes;
    int limit = in.limit;
    cells = 0;
    hasQuotes = true;
    allBits = HIGH;
    unquoted.clear();
    for (int at = in.position; ; at++) {
      int start = unquoted.length;
      int open = skipSpaces(at);
      boolean inQuotes = open < limit && bytes[open] == '"';
      if (inQuotes) {
        for (at = open + 1; ; at++) {
          int from = at;
          for (; at < limit && bytes[at] != '"'; at++) {
            spansLines |= bytes[at] == '\n' || bytes[at] == '\r';
            if (dialect.backslash()
                && bytes[at] == '\\'
                && at + 1 < limit
                && (bytes[at + 1] == '"' || bytes[at + 1] == '\\')) {
              unquoted.put(bytes, from, at - from);
              from = ++at;
            }
          }
          if (at + 1 >= limit && !in.ended) {
            return NEED_MORE;
          }
          if (at == limit) {
            throw new Broken("has a quote that is never closed");
          }
          unquoted.put(bytes, from, at++ - from);
          if (at == limit || bytes[at] != '"') {
            break;
          }
          unquoted.put('"');
        }
        at = skipSpaces(at);
      }
      int from = at;
      while (at < limit && bytes[at] != delimiter && bytes[at] != '\n' && bytes[at] != '\r') {
        at++;
      }
      strayText |= inQuotes && at > from;
      if (strayText && spansLines) {
        // Skipping this as one bad row would swallow the good rows that the quote ran over.
        throw new Broken("has a quote that is not closed on its line");
      }
      addCell(start, unquoted.put(bytes, from, at - from).length, inQuotes);
      if (at == limit) {
        return in.ended ? limit : NEED_MORE;
      }
      if (bytes[at] != delimiter) {
        return at;
      }
    }
  }

  private int skipSpaces(int from) {
    int at = from;
    while (delimiter != ' ' && at < in.limit && in.bytes[at] == ' ') {
      at++;
    }
    return at;
  }

  private void addCell(int start, int end, boolean inQuotes) throws Broken {
    if (cells == starts.length) {
      if (cells > Survey.MAX_COLUMNS) {
        throw new Broken("has more than the limit of 20,000 columns");
      }
      int more = Math.min(cells * 2, Survey.MAX_COLUMNS + 1);
      starts = Arrays.copyOf(starts, more);
      ends = Arrays.copyOf(ends, more);
      quoted = Arrays.copyOf(quoted, more);
    }
    starts[cells] = start;
    quoted[cells] = inQuotes;
    ends[cells++] = end;
  }

  int cells() {
    return cells;
  }

  /** False only if every byte of the row is ASCII. */
  boolean mayBeWide() {
    return (allBits & HIGH) != 0;
  }

  /** Whether the row as it stands has commas between its cells and no quotes. */
  boolean plain() {
    return !hasQuotes && !literalQuote && delimiter == ',';
  }

  Slice cell(int at) {
    cell.set(hasQuotes ? unquoted.array : in.bytes, starts[at], ends[at] - starts[at]);
    return cell;
  }

  /** A cell without the spaces around it, unless quotes protect them. */
  Slice trimmed(int at) {
    Slice value = cell(at);
    if (!quoted[at]) {
      while (value.length > 0 && value.array[value.offset + value.length - 1] == ' ') {
        value.length--;
      }
      for (; value.length > 0 && value.array[value.offset] == ' '; value.length--) {
        value.offset++;
      }
    }
    return value;
  }

  /** The number of cells up to the last one that holds anything. */
  int filled() {
    int count = cells;
    while (count > 0 && trimmed(count - 1).length == 0) {
      count--;
    }
    return count;
  }

  /** Appends a cell in standard form, and a comma. */
  void copyCell(int at, Bytes out) {
    if (plain()) {
      out.put(in.bytes, starts[at], ends[at] - starts[at]).put(',');
    } else {
      Csv.putCell(cell(at), quoted[at], out);
    }
  }

  /** A cell as it is matched: trimmed, and empty for a null. */
  Slice value(int at) {
    Slice value = trimmed(at);
    if (!quoted[at] && Csv.spellsNull(value)) {
      value.length = 0;
    }
    return value;
  }

  /** A cell as one of the {@link Values}. */
  @Nullable Untyped get(int at) {
    String text = value(at).toString();
    return text.isEmpty() ? null : new Untyped(text, cell(at).toString());
  }

  /** Adds blank cells to a row that has fewer than these. */
  void pad(int width) throws Broken {
    while (cells < width) {
      addCell(ends[0], ends[0], false);
    }
  }

  /** Splits a row that was loaded into the window. One of a single blank cell has no bytes. */
  void nextOrBlank(int width) throws IOException {
    if (!next()) {
      split();
    }
    pad(width);
  }
}
