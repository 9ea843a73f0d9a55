package dev.tenon.formats.csv;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Comments;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.formats.rows.WindowRows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Utf8Check;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows under a CSV file's header, brought into standard form and one column order. */
final class CsvRows extends WindowRows {
  private static final int FROM_FOLDER = -1;

  private final Reading reading;
  private final CsvScanner scanner;

  /** The file's own columns. */
  private final List<String> own;

  private final List<String> names;

  /** The file's cell for each of {@link #names}. */
  private final int[] cellOf;

  /** By the place in {@link #names}, what stands in for a cell that the file lacks. */
  private final Slice[] constants;

  private final boolean inOrder;

  /** Places in {@link #names}. */
  private final int[] wanted;

  /** Null where the columns only have numbers. */
  private final @Nullable RepeatedHeaders repeats;

  private final Comments comments;

  private final Bytes rewritten = new Bytes();
  private final Slice absent = new Slice();
  private final Utf8Check utf8 = new Utf8Check();
  private final Notes notes = new Notes();
  private @Nullable String flaw;
  private boolean conforms;

  /** It is made when a run is first asked for. */
  private @Nullable PlainLines lines;

  // The latest survey has the columns under these numbers. Those that the file lacks have -1.
  private @Nullable Survey latestSurvey;
  private int[] surveyColumns = {};

  CsvRows(Opening opening) throws IOException {
    super(opening);
    reading = opening.reading();
    comments = new Comments(reading.spec());
    Slice sample = sample();
    List<String> key = reading.wanted().subList(0, reading.keyColumns());
    InputSpec spec = reading.spec();
    CsvHeader header = CsvHeader.find(sample, key, spec);
    CsvPreamble preamble = CsvPreamble.of(sample, comments);
    if (header.row() == 0) {
      preamble.refuseAsRow(file(), spec.header().get(0));
    } else if (!header.keyed() && !preamble.fields(file()).isEmpty()) {
      spec = spec.with("header", preamble.fields(file()));
      header = CsvHeader.find(sample, key, spec);
    }
    scanner = new CsvScanner(in, header.dialect(), comments);
    own =
        header.row() > 0 ? readNames(header) : in.available() == 0 ? List.of() : header.given(spec);
    repeats =
        own.isEmpty() || spec.header().equals(List.of("none")) ? null : new RepeatedHeaders(own);
    List<String> all =
        Stream.concat(
                own.stream(),
                opening.constants().keySet().stream()
                    .filter(name -> !own.isEmpty() && find(own, name) < 0))
            .toList();
    List<String> order = opening.columns(Format.CSV).stream().map(Column::name).toList();
    names = reading.use() != Reading.Use.BYTES || order.isEmpty() || own.isEmpty() ? all : order;
    Shape shape = reading.shape();
    int[] places = names.stream().mapToInt(name -> find(all, name)).toArray();
    if ((all.size() != names.size() && (shape == null || !shape.ragged()))
        || Arrays.stream(places).filter(at -> at >= 0).distinct().count() < all.size()) {
      throw badInput(
          "%s has the columns %s, but the first file has %s; give all files of a side the same"
              + " columns.",
          file(), all, names);
    }
    cellOf =
        Arrays.stream(places).map(at -> at >= 0 && at < own.size() ? at : FROM_FOLDER).toArray();
    constants =
        Arrays.stream(places)
            .mapToObj(
                at -> Bytes.of(at < 0 ? "" : Values.text(opening.constants().get(all.get(at)))))
            .toArray(Slice[]::new);
    inOrder = IntStream.range(0, cellOf.length).allMatch(at -> cellOf[at] == at);
    wanted = reading.wanted().stream().mapToInt(name -> find(names, name)).toArray();
  }

  private static int find(List<String> names, String name) {
    return CsvFormat.INSTANCE.find(names, name);
  }

  private Slice sample() throws IOException {
    try {
      in.ensure(3);
    } catch (CharacterCodingException e) {
      throw notText(file().toString());
    }
    in.position = markAt(in.bytes, 0, in.limit);
    Slice sample = new Slice();
    sample.set(in.bytes, in.position, in.available());
    return sample;
  }

  private List<String> readNames(CsvHeader header) throws IOException {

    if (header.wideTitle() > 0) {
      throw badInput(
          "%s, row %d, is as wide as row %d, which would be the header, so it is no title. If the"
              + " file has no header, pass --header none or --header a,b,c (for a follower,"
              + " --follower-header); else skip the rows above it with --comment PREFIX, or delete"
              + " them.",
          file(), header.wideTitle(), header.row());
    }
    boolean found;
    do {
      found = nextFilled();
    } while (found && scanner.number < header.row());
    List<String> read = found ? CsvHeader.names(scanner) : List.of();
    if (new HashSet<>(read).size() < read.size()) {
      throw badInput(
          "%s names a column twice, in %s; give each column a name of its own, or pass --header"
              + " none if the file has no header.",
          where(), read);
    }
    return read;
  }

  @Override
  public @Nullable RowFormat format() {
    return names.isEmpty() ? null : CsvFormat.INSTANCE;
  }

  @Override
  public boolean next() throws IOException {
    do {
      if (!nextFilled()) {
        return false;
      }
    } while (repeatsHeader());
    if (scanner.spansLines && scanner.dialect.oftenUnquoted() && reading.spec().quote() == null) {
      refuseSwallowedRows();
    }
    int width = own.size();
    boolean whole = scanner.cells() == width;
    flaw =
        scanner.strayText
            ? "has text after a closing quote" + quoteAdvice(scanner.raw)
            : whole ? null : fitWidth(width);
    if (flaw == null) {
      conforms = (inOrder && whole && scanner.plain()) || rewriteChangesNothing();
    } else {
      flaw += comments.advice(scanner.raw);
    }
    return true;
  }

  @Override
  public @Nullable PlainRun peek(int most) throws IOException {
    char delimiter = scanner.dialect.delimiter();
    if (lines == null
        && inOrder
        && cellOf.length == own.size()
        && comments.length() == 0
        && wanted.length > 0
        && wanted[0] >= 0
        && (delimiter == ',' || (reading.use() == Reading.Use.VALUES && delimiter != ' '))) {
      lines = new PlainLines(in, delimiter, own.size(), wanted, repeats);
    }
    try {
      PlainRun run =
          lines == null ? null : lines.find(Math.min(most, PlainRun.ROWS), opening.direct());
      return run == null || run.size == 0 ? null : run;
    } catch (CharacterCodingException e) {
      throw notText(file().toString());
    }
  }

  @Override
  public void skip(PlainRun run) {
    in.position = run.end;
    scanner.number += run.size;
  }

  /** Returns the flaw of a row whose cells are too few or too many, if it is one. */
  private @Nullable String fitWidth(int width) throws IOException {
    String flawed = "has " + scanner.cells() + " cells where the header has " + width;
    if (scanner.cells() > width) {
      return scanner.filled() <= width
          ? null
          : flawed + (scanner.raw.toString().contains("\\\"") ? quoteAdvice(scanner.raw) : "");
    }
    if (!comments.advice(scanner.raw).isEmpty()) {
      return flawed;
    }
    if (scanner.unended || reading.skipInvalid()) {
      return flawed + (scanner.unended ? " and no line end, so the file is cut off" : "");
    }
    notes.add(Note.Kind.SHORT_ROW, "", this, "");
    scanner.pad(width);
    return null;
  }

  private boolean repeatsHeader() {
    List<String> again = repeats == null ? null : repeats.namesIn(scanner);
    if (again == null) {
      return false;
    }
    if (!IntStream.range(0, own.size())
        .allMatch(at -> again.get(at).equalsIgnoreCase(own.get(at)))) {
      throw badInput(
          "%s repeats the header in another order, so the rows below it would be misread; give each"
              + " part of the file a file of its own, and name their folder.",
          where());
    }
    notes.add(Note.Kind.REPEATED_HEADER, "", this, "");
    return true;
  }

  private String quoteAdvice(Slice row) {
    return row.toString().contains("\\\"") && !scanner.dialect.backslash()
        ? " (if a backslash protects its quotes, as Spark writes them, pass --escape backslash)"
        : " (if quotes are plain characters in this file, pass --quote none)";
  }

  @Override
  protected void countFrom(long number) {
    scanner.number = number;
  }

  @Override
  protected List<Integer> startsIn(Slice sample) {
    return CsvCut.possibleStarts(sample, scanner.dialect, own.size());
  }

  @Override
  public boolean suggestsDecimalComma() {
    return scanner.dialect.delimiter() == ';';
  }

  private boolean nextFilled() throws IOException {
    try {
      do {
        if (!scanner.next()) {
          return false;
        }
      } while (scanner.filled() == 0);
    } catch (CsvScanner.Broken e) {
      Slice start = new Slice();
      start.set(in.bytes, in.position, Math.min(in.available(), 4096));
      throw badInput(
          "%s %s, so the rest cannot be read; mend that row%s.",
          where(),
          e.getMessage(),
          !comments.advice(start).isEmpty()
              ? comments.advice(start)
              : start.toString().contains("\"") ? quoteAdvice(start) : "");
    } catch (CharacterCodingException e) {
      throw notText(file().toString());
    }
    if (scanner.mayBeWide() && !utf8.holds(scanner.raw)) {
      throw notText(where());
    }
    return true;
  }

  private void refuseSwallowedRows() {
    char delimiter = scanner.dialect.delimiter();
    List<Long> widths =
        scanner
            .raw
            .toString()
            .lines()
            .filter(line -> !line.isEmpty())
            .map(line -> line.chars().filter(found -> found == delimiter).count() + 1)
            .toList();
    if (own.size() > 1 && widths.stream().allMatch(width -> width == own.size())) {
      throw badInput(
          "%s has a quote that runs over %d lines, each of which is as wide as a row; pass --quote"
              + " none if they are rows, or --quote double if they are one cell.",
          where(), widths.size());
    }
  }

  private boolean rewriteChangesNothing() {
    rewritten.clear();
    for (int at = 0; at < cellOf.length; at++) {
      if (cellOf[at] == FROM_FOLDER) {
        Csv.putCell(constants[at], true, rewritten);
      } else {
        scanner.copyCell(cellOf[at], rewritten);
      }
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
  public Slice row() {
    return conforms ? scanner.raw : rewritten;
  }

  @Override
  public long offset() {
    return opening.direct() && conforms ? scanner.offset : -1;
  }

  @Override
  public Slice value(int column) {
    int at = wanted[column];
    return at < 0 ? absent : cellOf[at] == FROM_FOLDER ? constants[at] : scanner.value(cellOf[at]);
  }

  @Override
  public @Nullable Object get(int column) {
    return wanted[column] < 0 ? null : cell(wanted[column]);
  }

  private @Nullable Untyped cell(int at) {
    if (cellOf[at] == FROM_FOLDER) {
      return constants[at].length == 0 ? null : new Untyped(constants[at].toString());
    }
    return scanner.get(cellOf[at]);
  }

  @Override
  public boolean has(int column) {
    return wanted[column] >= 0;
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public List<Column> schema() {
    return own.stream().map(name -> new Column(name, Column.Type.NONE)).toList();
  }

  @Override
  public void describe(Survey survey) {
    int[] columns = columnsIn(survey);
    for (int at = 0; at < cellOf.length; at++) {
      if (cellOf[at] != FROM_FOLDER
          && !survey.learnsNothingFrom(columns[at], scanner.value(cellOf[at]), this)) {
        survey.add(names.get(at), cell(at), this);
      }
    }
  }

  /** Returns each column's number in a survey, which is told of any that it does not have. */
  private int[] columnsIn(Survey survey) {
    if (!survey.equals(latestSurvey)) {
      latestSurvey = survey;
      surveyColumns = new int[cellOf.length];
      for (int at = 0; at < cellOf.length; at++) {
        boolean lacking =
            cellOf[at] == FROM_FOLDER && !opening.constants().containsKey(names.get(at));
        surveyColumns[at] = lacking ? -1 : survey.column(Bytes.of(names.get(at)));
      }
    }
    return surveyColumns;
  }

  @Override
  public boolean tellsNothingNew(PlainRun run, Survey survey) throws IOException {
    if (scanner.dialect.delimiter() != ',') {
      return false;
    }
    // A file has runs only if it has all columns, in their order.
    int[] columns = columnsIn(survey);
    RecordFormat.RowCells cells = CsvFormat.cells(columns.length);
    Slice view = new Slice();
    for (int row = 0; row < run.size; row++) {
      cells.load(run.rows.view(row, view));
      for (int at = 0; at < columns.length; at++) {
        if (!survey.learnsNothingFrom(columns[at], cells.text(at), this)) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public Slice text(int place) {
    return cellOf[place] == FROM_FOLDER ? constants[place] : scanner.cell(cellOf[place]);
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int at = 0; at < cellOf.length; at++) {
      fields.put(
          names.get(at),
          cellOf[at] == FROM_FOLDER
              ? opening.constants().get(names.get(at))
              : scanner.cell(cellOf[at]).toString());
    }
    return fields;
  }

  @Override
  public List<Note> notes() {
    return notes.list();
  }
}
