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
  private final Storage storage;
  private final Input input;
  private final Reading reading;
  private final int most;
  private final String name;

  interface Look<T> {
    /** Returns what is to be kept of the current row, or null. The reader has not read it yet. */
    @Nullable T at(Rows rows, KeyReader reader) throws IOException;
  }

  /** More than so many rows are refused. The name is the input's, at the start of a sentence. */
  RowSearch(Storage storage, Input input, Reading reading, int most, String name) {
    this.storage = storage;
    this.input = input;
    this.reading = reading;
    this.most = most;
    this.name = name;
  }

  /**
   * Adds the rows of a file, in its order. The first look sees every row that passes the filter.
   * The second then sees all rows, and counts only where the first has kept nothing.
   */
  void add(InputFile file, Look<T> passing, Look<T> others) throws IOException {
    SortedMap<Long, T> byNumber = new TreeMap<>();
    storage.checkUnchanged(file);
    read(file, reading, passing, byNumber);
    if (reading.filters()) {
      read(file, reading.unfiltered(), others, byNumber);
    }
    found.addAll(byNumber.values());
  }

  private void read(InputFile file, Reading how, Look<T> look, SortedMap<Long, T> byNumber)
      throws IOException {
    KeyReader reader = new KeyReader(input);
    try (Rows rows = reader.open(storage, file.toPath(), how)) {
      while (rows.next()) {
        T row = look.at(rows, reader);
        if (row != null) {
          byNumber.putIfAbsent(rows.number(), row);
        }
        if (found.size() + byNumber.size() > most) {
          throw badInput(
              "%s has more than %,d rows with this key, too many to explain.", name, most);
        }
      }
    }
  }
}
