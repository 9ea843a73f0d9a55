package dev.tenon.records.csv;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.TenonException;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.SplittableRows;
import dev.tenon.records.rows.Survey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows under a CSV file's header, brought into standard form and one column order. */
final class CsvRows implements SplittableRows {
  private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

  private final Window in;
  private final Path file;
  private final String encoding;
  private final boolean direct;
  private final CsvScanner scanner;
  private final List<String> names;

  /** The file's cell for each of {@link #names}. */
  private final int[] cellOf;

  private final boolean inOrder;
  private final int[] wanted;
  private final Bytes rewritten = new Bytes();
  private final Slice absent = new Slice();
  private final CharsetDecoder utf8 = UTF_8.newDecoder();
  private ByteBuffer wide = ByteBuffer.allocate(0);
  private CharBuffer decoded = CharBuffer.allocate(0);
  private @Nullable String flaw;
  private boolean conforms;

  CsvRows(Window in, Path file, Reading reading, boolean direct) throws IOException {
    this.in = in;
    this.file = file;
    this.encoding = reading.encoding();
    this.direct = direct;
    CsvHeader header = CsvHeader.find(sample(), reading.wanted().subList(0, reading.keyColumns()));
    scanner = new CsvScanner(in, header.delimiter());
    boolean found;
    do {
      found = nextFilled();
    } while (found && scanner.number < header.row());
    List<String> own = found ? CsvHeader.names(scanner) : List.of();
    names = reading.order().isEmpty() || own.isEmpty() ? own : reading.order();
    cellOf = names.stream().mapToInt(name -> CsvFormat.INSTANCE.find(own, name)).toArray();
    if (new HashSet<>(own).size() < own.size()) {
      throw badInput(
          "%s names a column twice, in %s; give each column a name of its own.", where(), own);
    }
    if (own.size() != names.size()
        || Arrays.stream(cellOf).filter(at -> at >= 0).distinct().count() < own.size()) {
      throw badInput(
          "%s has the columns %s, but the first file has %s; give all files of a side the same"
              + " columns.",
          file, own, names);
    }
    inOrder = IntStream.range(0, cellOf.length).allMatch(at -> cellOf[at] == at);
    wanted =
        reading.wanted().stream().mapToInt(name -> CsvFormat.INSTANCE.find(own, name)).toArray();
  }

  private Slice sample() throws IOException {
    try {
      if (in.ensure(BOM.length) && Arrays.equals(in.bytes, 0, BOM.length, BOM, 0, BOM.length)) {
        in.position = BOM.length;
      }
    } catch (CharacterCodingException e) {
      throw notText(file.toString());
    }
    Slice sample = new Slice();
    sample.set(in.bytes, in.position, in.available());
    return sample;
  }

  @Override
  public @Nullable RowFormat format() {
    return names.isEmpty() ? null : CsvFormat.INSTANCE;
  }

  @Override
  public boolean next() throws IOException {
    if (!nextFilled()) {
      return false;
    }
    int width = cellOf.length;
    if (scanner.strayText) {
      flaw = "has text after a closing quote";
    } else if (!hasWidth(scanner, width)) {
      flaw = "has " + scanner.cells() + " cells where the header has " + width;
    } else {
      flaw = null;
      conforms =
          (inOrder && scanner.plain() && scanner.cells() == width) || rewriteChangesNothing();
    }
    return true;
  }

  private static boolean hasWidth(CsvScanner row, int width) {
    return row.cells() == width || (row.cells() > width && row.filled() <= width);
  }

  @Override
  public Window window() {
    return in;
  }

  @Override
  public boolean direct() {
    return direct;
  }

  @Override
  public void countFrom(long number) {
    scanner.number = number;
  }

  @Override
  public List<Integer> possibleStarts(Slice sample) {
    return CsvCut.possibleStarts(sample, scanner.delimiter(), cellOf.length);
  }

  @Override
  public boolean suggestsDecimalComma() {
    return scanner.delimiter() == ';';
  }

  private boolean nextFilled() throws IOException {
    try {
      do {
        if (!scanner.next()) {
          return false;
        }
      } while (scanner.filled() == 0);
    } catch (CsvScanner.Broken e) {
      throw badInput("%s %s, so the rest cannot be read; mend that row.", where(), e.getMessage());
    } catch (CharacterCodingException e) {
      throw notText(file.toString());
    }
    if (scanner.mayBeWide() && !isUtf8(scanner.raw)) {
      throw notText(where());
    }
    return true;
  }

  private boolean isUtf8(Slice text) {
    if (wide.capacity() < text.length) {
      wide = ByteBuffer.allocate(text.length);
      decoded = CharBuffer.allocate(text.length);
    }
    wide.clear().put(text.array, text.offset, text.length).flip();
    return !utf8.reset().decode(wide, decoded.clear(), true).isError();
  }

  private TenonException notText(String place) {
    return badInput(
        "%s is neither TFRecord nor %s text; name the file's encoding with --encoding, such as"
            + " windows-1252 or UTF-16.",
        place, encoding);
  }

  private boolean rewriteChangesNothing() {
    rewritten.clear();
    for (int cell : cellOf) {
      scanner.copyCell(cell, rewritten);
    }
    rewritten.length--;
    return scanner.raw.sameAs(rewritten.array, 0, rewritten.length);
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public long number() {
    return scanner.number;
  }

  @Override
  public String where() {
    return file + ", row " + scanner.number;
  }

  @Override
  public Slice row() {
    return conforms ? scanner.raw : rewritten;
  }

  @Override
  public long offset() {
    return direct && conforms ? scanner.offset : -1;
  }

  @Override
  public Slice value(int column) {
    return wanted[column] < 0 ? absent : scanner.trimmed(wanted[column]);
  }

  @Override
  public long integer(int column) {
    return NO_INTEGER;
  }

  @Override
  public @Nullable Float real(int column) {
    return null;
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public void describe(Survey survey) {
    for (int at = 0; at < cellOf.length; at++) {
      int column = survey.column(Bytes.of(names.get(at)));
      if (survey.type(column) != Column.Type.BYTES) {
        survey.widen(column, Column.typeOf(scanner.cell(cellOf[at]).toString()));
      }
    }
  }

  @Override
  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int at = 0; at < cellOf.length; at++) {
      fields.put(names.get(at), scanner.cell(cellOf[at]).toString());
    }
    return fields;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
