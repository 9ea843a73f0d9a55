package dev.tenon.formats.tfrecord;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.WindowRows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The rows of a TFRecord file of {@code tf.Example}, with both checksums checked. */
final class ExampleRows extends WindowRows {
  private static final String NO_EXAMPLE = "is no tf.Example";

  private final byte[][] wanted;

  private final UsualExample usual;
  private final PlainRun single;

  private final FeatureValue[] values;
  private final FeatureValue surveyed = new FeatureValue();
  private final FeatureCursor features = new FeatureCursor();
  private final CRC32C crc = new CRC32C();
  private final Slice row = new Slice();
  private final Bytes extended = new Bytes();
  private final boolean empty;
  private @Nullable String flaw;
  private long number;
  private long offset;
  private @Nullable PlainRun run;

  ExampleRows(Opening opening) throws IOException {
    super(opening);
    wanted =
        opening.reading().wanted().stream()
            .map(name -> name.getBytes(UTF_8))
            .toArray(byte[][]::new);
    values = Stream.generate(FeatureValue::new).limit(wanted.length).toArray(FeatureValue[]::new);
    usual = new UsualExample(wanted);
    single = new PlainRun(wanted.length, 1);
    empty = !in.ensure(1);
  }

  @Override
  public @Nullable RowFormat format() {
    return empty ? null : TfRecordFormat.INSTANCE;
  }

  @Override
  public boolean next() throws IOException {
    offset = in.offset();
    if (offset >= in.stop) {
      return false;
    }
    number++;
    if (!in.ensure(TfRecord.HEADER)) {
      if (in.available() == 0) {
        return false;
      }
      throw damaged("is cut off");
    }
    if (!TfRecord.headerHolds(in.bytes, in.position, crc)) {
      throw damaged("has a length with a bad checksum");
    }
    long length = (long) Bytes.LONG.get(in.bytes, in.position);
    if (length < 0 || length > MAX_ROW_BYTES) {
      throw badInput(
          "%s has %s bytes, and the limit is 32 MiB; write smaller records.",
          where(), Long.toUnsignedString(length));
    }
    int size = TfRecord.HEADER + (int) length + TfRecord.FOOTER;
    if (!in.ensure(size)) {
      throw damaged("is cut off");
    }
    row.set(in.bytes, in.position, size);
    in.position += size;
    flaw =
        TfRecord.checksumFollows(in.bytes, row.offset + TfRecord.HEADER, (int) length, crc)
            ? findValues()
            : "has a bad checksum";
    if (flaw == null && !opening.constants().isEmpty()) {
      addConstants();
      flaw = findValues();
    }
    return true;
  }

  @Override
  public @Nullable PlainRun peek(int most) throws IOException {
    PlainRun found = run == null ? new PlainRun(values.length, PlainRun.ROWS) : run;
    run = found;
    found.begin(in, opening.direct());
    int stop = (int) Math.min(in.limit - TfRecord.HEADER, Math.max(0, in.stop - found.offset));
    int limit = opening.constants().isEmpty() ? Math.min(most, PlainRun.ROWS) : 0;
    for (boolean more = true; more && found.size < limit; ) {
      int from = found.size;
      int wantedEnd = Math.min(limit, from + AlikeExamples.ROWS);
      addFrames(found, wantedEnd, stop);
      found.keep(usual.read(found, from, found.size));
      more = found.size == wantedEnd;
    }
    return found.size == 0 ? null : found;
  }

  /**
   * Takes frames that start before a stop, for as long as they lie in the window whole and are
   * sound.
   */
  private void addFrames(PlainRun found, int most, int stop) {
    byte[] bytes = in.bytes;
    int start = found.end;
    int size = found.size;
    for (; size < most && start < stop; size++) {
      long length = (long) Bytes.LONG.get(bytes, start);
      if (length < 0
          || length > in.limit - start - TfRecord.HEADER - TfRecord.FOOTER
          || !TfRecord.headerHolds(bytes, start, crc)
          || !TfRecord.checksumFollows(bytes, start + TfRecord.HEADER, (int) length, crc)) {
        break;
      }
      found.rows.starts[size] = start;
      start += TfRecord.HEADER + (int) length + TfRecord.FOOTER;
      found.rows.ends[size] = start;
    }
    found.size = size;
    found.end = start;
  }

  @Override
  public void skip(PlainRun found) {
    in.position = found.end;
    number += found.size;
  }

  private void addConstants() throws IOException {
    RecordFormat.RecordBuilder record = TfRecordFormat.INSTANCE.recordBuilder();
    Bytes entries = record.begin(extended.clear());
    for (features.reset(row); features.next(); ) {
      features.copyTo(entries, new byte[0]);
    }
    List<String> own = names();
    for (Column column : opening.columns(Format.TFRECORD)) {
      if (opening.constants().containsKey(column.name()) && !own.contains(column.name())) {
        TfRecordFormat.INSTANCE
            .valueWriter(List.of(column))
            .append(Collections.singletonList(opening.constants().get(column.name())), entries);
      }
    }
    record.end(extended);
    extended.reserve(Window.SLACK);
    row.set(extended.array, 0, extended.length);
  }

  private @Nullable String findValues() {
    for (FeatureValue value : values) {
      value.clear();
    }
    single.rows.bytes = row.array;
    single.rows.starts[0] = row.offset;
    single.rows.ends[0] = row.offset + row.length;
    try {
      if (usual.read(single, 0, 1) == 1) {
        for (int column = 0; column < values.length; column++) {
          values[column].set(single, column, row.array);
        }
        return null;
      }
      Examples.parse(row);
      for (features.reset(row); features.next(); ) {
        for (int column = 0; column < wanted.length; column++) {
          if (!features.isList && features.name.sameAs(wanted[column], 0, wanted[column].length)) {
            features.decode(values[column]);
          }
        }
      }
      return null;
    } catch (Wire.Malformed | InvalidProtocolBufferException e) {
      return NO_EXAMPLE;
    }
  }

  private TenonException damaged(String how) {
    return badInput(
        "%s %s, so the rest cannot be read; fetch or write the file again.", where(), how);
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
  public String where() {
    return file()
        + ", record "
        + number
        + " at "
        + (direct() ? "" : "unpacked ")
        + "offset "
        + offset;
  }

  @Override
  public Slice row() {
    return row;
  }

  @Override
  public Slice content() {
    Slice content = new Slice();
    content.set(
        row.array, row.offset + TfRecord.HEADER, row.length - TfRecord.HEADER - TfRecord.FOOTER);
    return content;
  }

  @Override
  public long offset() {
    return opening.direct() && opening.constants().isEmpty() ? offset : -1;
  }

  @Override
  public @Nullable Slice value(int column) {
    return values[column].text();
  }

  @Override
  public long integer(int column) {
    return values[column].integer();
  }

  @Override
  public @Nullable Object get(int column) {
    Slice text = value(column);
    if (integer(column) != NO_INTEGER) {
      return integer(column);
    }
    if (text == null) {
      return fields().get(opening.reading().wanted().get(column));
    }
    return values[column].isEmpty() ? null : text.toString();
  }

  @Override
  public boolean has(int column) {
    return values[column].present();
  }

  @Override
  protected void countFrom(long number) {
    this.number = number;
  }

  /** A frame inside a payload is followed, sooner or later, by bytes that are no frame. */
  @Override
  protected List<Integer> startsIn(Slice sample) {
    int last = sample.length - TfRecord.HEADER;
    for (int start = 1; start <= last; start++) {
      long at = start;
      while (at <= last && TfRecord.headerHolds(sample.array, sample.offset + (int) at, crc)) {
        long length = (long) Bytes.LONG.get(sample.array, sample.offset + (int) at);
        at += length < 0 || length > MAX_ROW_BYTES ? 1 : TfRecord.HEADER + length + TfRecord.FOOTER;
      }
      if (at > last) {
        return List.of(start);
      }
      start = (int) at;
    }
    return List.of();
  }

  @Override
  public List<String> names() {
    Set<String> names = new TreeSet<>();
    if (row.length > 0 && flaw == null) {
      for (features.reset(row); features.next(); ) {
        names.add(features.name.toString());
      }
    }
    return List.copyOf(names);
  }

  @Override
  public void describe(Survey survey) {
    if (survey.typed()) {
      survey.addValues(this);
      return;
    }
    for (features.reset(row); features.next(); ) {
      if (survey.type(survey.column(features.name)) == Column.Type.NONE && !features.isList) {
        features.decode(surveyed);
        survey.add(new Column(features.name.toString(), surveyed.type()));
      }
    }
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    try {
      return Examples.fields(row);
    } catch (InvalidProtocolBufferException e) {
      throw badInput("%s %s; fetch or write the file again.", where(), NO_EXAMPLE);
    }
  }
}
