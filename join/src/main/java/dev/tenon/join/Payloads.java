package dev.tenon.join;

import static java.util.Objects.requireNonNull;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.Bytes;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.MappedFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Fetches the bytes of one side's rows, from its input files or from the copies made of them. */
public final class Payloads {
  private final Storage storage;

  /** The files by number, from the first one on. */
  private final List<@Nullable InputFile> inputs;

  private final int first;
  private final IntFunction<Path> copiesOf;
  private final String scope;
  private final CRC32C crc = new CRC32C();
  private final @Nullable MappedFile[] mapped;

  /** The function names the rows file of the batch that starts with a given input. */
  public Payloads(
      Storage storage,
      NavigableMap<Integer, InputFile> files,
      IntFunction<Path> copiesOf,
      String scope) {
    this.storage = storage;
    this.first = files.isEmpty() ? 0 : files.firstKey();
    this.inputs =
        IntStream.range(first, files.isEmpty() ? 0 : files.lastKey() + 1)
            .mapToObj(files::get)
            .toList();
    this.copiesOf = copiesOf;
    this.scope = scope;
    mapped = new MappedFile[inputs.size() * 2];
  }

  public static NavigableMap<Integer, InputFile> numbered(List<InputFile> files) {
    NavigableMap<Integer, InputFile> numbered = new TreeMap<>();
    files.forEach(file -> numbered.put(numbered.size(), file));
    return numbered;
  }

  static int original(int input) {
    return input * 2;
  }

  static int copies(int firstInput) {
    return firstInput * 2 + 1;
  }

  /**
   * Appends a row, if it still has the bytes that were checked. A file's time need not show a
   * change.
   */
  public void copy(KeyRow row, Bytes out) throws IOException {
    MappedFile file = fileOf(row);
    file.copy(KeyRow.within(row.location), row.length, out);
    if (row.checksum != 0
        && row.checksum != KeyRow.checksum(out.array, out.length - row.length, row.length, crc)) {
      throw file.file().changed();
    }
  }

  int prefetch(KeyRow row) throws IOException {
    return fileOf(row).prefetch(KeyRow.within(row.location), row.length);
  }

  private MappedFile fileOf(KeyRow row) throws IOException {
    int number = KeyRow.file(row.location);
    MappedFile file = mapped[number - original(first)];
    return file == null ? map(number) : file;
  }

  private MappedFile map(int number) throws IOException {
    MappedFile file =
        MappedFile.of(
            storage,
            number == original(number / 2)
                ? input(number / 2)
                : storage.describe(copiesOf.apply(number / 2)),
            scope);
    mapped[number - original(first)] = file;
    return file;
  }

  private InputFile input(int number) {
    return requireNonNull(inputs.get(number - first));
  }

  /** Refuses if a file has changed since rows were copied from it. */
  public void checkUnchanged() throws IOException {
    for (MappedFile file : mapped) {
      if (file != null) {
        storage.checkUnchanged(file.file());
      }
    }
  }

  /** A row's file and number, for a message. */
  public String where(long origin) {
    return (inputs.isEmpty() ? "The peer's partition" : input(KeyRow.file(origin)).path())
        + ", row "
        + KeyRow.within(origin);
  }
}
