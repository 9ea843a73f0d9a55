package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.Bytes;
import dev.tenon.records.Column;
import dev.tenon.records.Reading;
import dev.tenon.records.RowFiles;
import dev.tenon.records.Rows;
import dev.tenon.records.Slice;
import dev.tenon.records.Times;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the key and the time out of one side's rows. */
public final class KeyReader {
  private static final int LISTED_COLUMNS = 40;

  public final KeyRow row = new KeyRow();

  private final JoinSpec spec;
  private final Side side;
  private final List<String> key;
  private final List<String> wanted;
  private final int timeColumn;
  private final Times times = new Times("UTC", null);
  private final Bytes composite = new Bytes();
  private long unreadableTimes;

  public KeyReader(JoinSpec spec, Side side) {
    this.spec = spec;
    this.side = side;
    key = side.key(spec);
    timeColumn = key.size();
    wanted = Stream.concat(key.stream(), Stream.of(side.time(spec))).toList();
  }

  /** Opens a file of this side, with CSV columns in the given order. */
  public Rows open(Storage storage, Path file, List<String> order) throws IOException {
    Rows rows =
        RowFiles.open(
            storage, file, new Reading(spec.format(), "UTF-8", wanted, key.size(), order));
    if (rows.format() == Format.CSV) {
      try {
        key.forEach(column -> needColumn(rows, file, column, side.flag("key")));
        if (side == Side.FOLLOWER && side.namedTime(spec) != null) {
          needColumn(rows, file, side.time(spec), side.flag("time"));
        }
      } catch (TenonException e) {
        rows.close();
        throw e;
      }
    }
    return rows;
  }

  private static void needColumn(Rows rows, Path file, String column, String flag) {
    if (Column.find(Format.CSV, rows.names(), column) < 0) {
      throw badInput(
          "%s has no column '%s', only %s; name the right one with %s.",
          file, column, listed(rows.names()), flag);
    }
  }

  private static String listed(List<String> names) {
    return names.stream()
            .limit(LISTED_COLUMNS)
            .map(name -> name.length() > 40 ? name.substring(0, 40) + "..." : name)
            .collect(Collectors.joining(", "))
        + (names.size() > LISTED_COLUMNS
            ? " and " + (names.size() - LISTED_COLUMNS) + " more"
            : "");
  }

  /** As {@link #read}, but refuses an invalid row unless the user chose to skip those. */
  public @Nullable String accept(Rows rows) {
    String flaw = read(rows);
    if (flaw != null && !spec.skipInvalid()) {
      throw badInput(
          "%s %s; mend it, or pass --skip-invalid to count such rows and go on.",
          rows.where(), flaw);
    }
    return flaw;
  }

  /** Fills in the key and time of {@link #row}. Returns what makes the row invalid, or null. */
  public @Nullable String read(Rows rows) {
    if (rows.flaw() != null) {
      return rows.flaw();
    }
    composite.clear();
    for (int column = 0; column < key.size(); column++) {
      Slice value = rows.value(column);
      if (value == null) {
        return "has a float or a list as its key '" + key.get(column) + "'";
      }
      if (value.length == 0) {
        return noValue(rows, "key", key.get(column));
      }
      if (key.size() > 1) {
        KeyParts.append(value, composite);
        value = composite;
      }
      row.key.set(value.array, value.offset, value.length);
    }
    boolean timed = times.read(rows, timeColumn);
    row.stamp = timed ? times.stamp : Times.NONE;
    row.micros = Times.NONE;
    if (!timed) {
      Slice time = rows.value(timeColumn);
      unreadableTimes += time == null || time.length > 0 ? 1 : 0;
    }
    return null;
  }

  private String noValue(Rows rows, String option, String column) {
    return rows.names().contains(column) || rows.format() == Format.CSV
        ? "has no value for its " + option + " '" + column + "'"
        : "has no feature '"
            + column
            + "' (see "
            + side.flag(option)
            + "), only "
            + listed(rows.names());
  }

  /** How many rows had something in the time column that is no time, where none was needed. */
  long unreadableTimes() {
    return unreadableTimes;
  }
}
