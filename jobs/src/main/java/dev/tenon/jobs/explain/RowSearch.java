package dev.tenon.jobs.explain;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files of an input again for some of its rows. It also finds those that the input's
 * filter has left out, since a user who misses a row asks for that one.
 */
final class RowSearch<T> {
  final List<T> found = new ArrayList<>();

  /** The rows of the file in hand. */
  private final SortedMap<Long, T> byNumber = new TreeMap<>();

  private final Storage storage;
  private final Input input;
  private final Reading reading;
  private final int most;
  private final String name;

  interface Look<T> {
    /** Returns what is to be kept of the current row, or null. The reader has not read it yet. */
    @Nullable T at(Rows rows, KeyReader reader) throws IOException;
  }

  /**
   * It refuses to find more than {@code most} rows. The input's {@code name} starts that message.
   */
  RowSearch(Storage storage, Input input, Reading reading, int most, String name) {
    this.storage = storage;
    this.input = input;
    this.reading = reading;
    this.most = most;
    this.name = name;
  }

  /**
   * Adds the rows of a file, in its order. {@code passing} sees every row that passes the filter.
   * {@code others} then sees all rows, and counts only where {@code passing} has kept nothing.
   */
  void add(InputFile file, Look<T> passing, Look<T> others) throws IOException {
    storage.checkUnchanged(file);
    read(file, reading, passing);
    if (reading.filters()) {
      read(file, reading.unfiltered(), others);
    }
    found.addAll(byNumber.values());
    byNumber.clear();
  }

  /** Whether one more row would be refused. */
  boolean isFull() {
    return found.size() + byNumber.size() == most;
  }

  private void read(InputFile file, Reading how, Look<T> look) throws IOException {
    KeyReader reader = new KeyReader(input);
    try (Rows rows = reader.open(storage, file.toPath(), how)) {
      while (rows.next()) {
        T row = look.at(rows, reader);
        if (row != null) {
          byNumber.putIfAbsent(rows.number(), row);
        }
        if (found.size() + byNumber.size() > most) {
          throw badInput(
              "%s has more than %,d rows with this key, too many to explain; choose another.",
              name, most);
        }
      }
    }
  }
}
