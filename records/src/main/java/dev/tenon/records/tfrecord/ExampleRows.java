package dev.tenon.records.tfrecord;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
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
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The rows of a TFRecord file of {@code tf.Example}, with both checksums checked. */
final class ExampleRows implements SplittableRows {
  private static final String NO_EXAMPLE = "is no tf.Example";

  private final Window in;
  private final Path file;
  private final boolean direct;
  private final byte[][] wanted;

  /** A bit for the length of each wanted name, modulo 64, which rules most features out at once. */
  private final long wantedLengths;

  private final FeatureValue[] values;
  private final FeatureValue surveyed = new FeatureValue();
  private final FeatureCursor features = new FeatureCursor();
  private final CRC32C crc = new CRC32C();
  private final Slice row = new Slice();
  private final Slice entryName = new Slice();
  private final boolean empty;
  private @Nullable String flaw;
  private long number;
  private long offset;

  ExampleRows(Window in, Path file, Reading reading, boolean direct) throws IOException {
    this.in = in;
    this.file = file;
    this.direct = direct;
    wanted = reading.wanted().stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    wantedLengths =
        Stream.of(wanted).mapToLong(name -> 1L << name.length).reduce(0, (a, b) -> a | b);
    values = Stream.generate(FeatureValue::new).limit(wanted.length).toArray(FeatureValue[]::new);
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
    return true;
  }

  private @Nullable String findValues() {
    for (FeatureValue value : values) {
      value.clear();
    }
    try {
      if (findValuesAsUsual()) {
        return null;
      }
      for (features.reset(row); features.next(); ) {
        for (int column = 0; column < wanted.length; column++) {
          if (features.name.sameAs(wanted[column], 0, wanted[column].length)) {
            features.decode(values[column]);
          }
        }
      }
      return null;
    } catch (Wire.Malformed e) {
      return NO_EXAMPLE;
    }
  }

  /**
   * The short way, for a record as TensorFlow writes it: one list of entries, each a short name and
   * a value under 16 KiB, in which the wanted ones are single. False leaves all of it to the
   * general walk.
   */
  private boolean findValuesAsUsual() {
    byte[] bytes = row.array;
    int at = row.offset + TfRecord.HEADER;
    int end = row.offset + row.length - TfRecord.FOOTER;
    if (bytes[at] != Wire.FIELD_1 || fieldEnd(bytes, at) != end) {
      return false;
    }
    for (at = contentOf(bytes, at); at < end; ) {
      int next = fieldEnd(bytes, at);
      int name = contentOf(bytes, at) + 2;
      if (bytes[at] != Wire.FIELD_1
          || next > end
          || name > next
          || bytes[name - 2] != Wire.FIELD_1) {
        return false;
      }
      int length = bytes[name - 1];
      int value = name + length;
      if (length < 0
          || value >= next
          || bytes[value] != Wire.FIELD_2
          || fieldEnd(bytes, value) != next
          || ((wantedLengths >>> length & 1) != 0 && !takeIfWanted(bytes, name, value, next))) {
        return false;
      }
      at = next;
    }
    return true;
  }

  /** False if the entry is wanted, but is no single value. */
  private boolean takeIfWanted(byte[] bytes, int name, int value, int end) {
    entryName.set(bytes, name, value - name);
    for (int column = 0; column < wanted.length; column++) {
      if (entryName.sameAs(wanted[column], 0, wanted[column].length)
          && !values[column].setIfSingle(bytes, contentOf(bytes, value), end)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Past any record's end if the length takes more than two bytes. The frame's footer makes these
   * reads safe.
   */
  private static int fieldEnd(byte[] bytes, int tag) {
    int low = bytes[tag + 1];
    return low >= 0
        ? tag + 2 + low
        : bytes[tag + 2] < 0 ? Integer.MAX_VALUE : tag + 3 + ((low & 0x7f) | bytes[tag + 2] << 7);
  }

  private static int contentOf(byte[] bytes, int tag) {
    return tag + (bytes[tag + 1] >= 0 ? 2 : 3);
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
    return file + ", record " + number + " at " + (direct ? "" : "unpacked ") + "offset " + offset;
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
    return direct ? offset : -1;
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
  public @Nullable Float real(int column) {
    return values[column].real();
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
    this.number = number;
  }

  /** A frame inside a payload is followed, sooner or later, by bytes that are no frame. */
  @Override
  public List<Integer> possibleStarts(Slice sample) {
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
    try {
      for (features.reset(row); features.next(); ) {
        int column = survey.column(features.name);
        if (survey.type(column) == Column.Type.NONE) {
          features.decode(surveyed);
          survey.widen(column, surveyed.type());
        }
      }
    } catch (Wire.Malformed e) {
      throw badInput("%s %s; fetch or write the file again.", where(), NO_EXAMPLE);
    }
  }

  @Override
  public Map<String, Object> fields() {
    try {
      return Examples.fields(row);
    } catch (InvalidProtocolBufferException e) {
      throw badInput("%s %s; fetch or write the file again.", where(), NO_EXAMPLE);
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
