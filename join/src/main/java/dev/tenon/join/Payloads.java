package dev.tenon.join;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.Bytes;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.MappedFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Fetches the bytes of one side's rows, from its input files or from the copies made of them. */
public final class Payloads {
  private final Storage storage;
  private final List<InputFile> inputs;
  private final IntFunction<Path> copiesOf;
  private final String scope;
  private final @Nullable MappedFile[] mapped;

  /** The function names the rows file of the batch that starts with a given input. */
  public Payloads(
      Storage storage, List<InputFile> inputs, IntFunction<Path> copiesOf, String scope) {
    this.storage = storage;
    this.inputs = inputs;
    this.copiesOf = copiesOf;
    this.scope = scope;
    mapped = new MappedFile[inputs.size() * 2];
  }

  static int original(int input) {
    return input * 2;
  }

  static int copies(int firstInput) {
    return firstInput * 2 + 1;
  }

  public void copy(KeyRow row, Bytes out) throws IOException {
    fileOf(row).copy(KeyRow.within(row.location), row.length, out);
  }

  int prefetch(KeyRow row) throws IOException {
    return fileOf(row).prefetch(KeyRow.within(row.location), row.length);
  }

  private MappedFile fileOf(KeyRow row) throws IOException {
    int number = KeyRow.file(row.location);
    MappedFile file = mapped[number];
    return file == null ? map(number) : file;
  }

  private MappedFile map(int number) throws IOException {
    MappedFile file =
        MappedFile.of(
            storage,
            number == original(number / 2)
                ? inputs.get(number / 2)
                : storage.describe(copiesOf.apply(number / 2)),
            scope);
    mapped[number] = file;
    return file;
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
    return inputs.get(KeyRow.file(origin)).path() + ", row " + KeyRow.within(origin);
  }
}
