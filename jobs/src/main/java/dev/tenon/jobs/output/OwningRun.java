package dev.tenon.jobs.output;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.block.Output;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of any job that owns an output folder, as {@link OutputClaim} needs to know it. */
public interface OwningRun<R extends OwningRun<R>> {
  String PREFIX = "run-";

  Storage storage();

  /** Returns the output folder. */
  Path out();

  /** Returns the file that says which run the output belongs to. The jobs' claims lie beside it. */
  Path manifestFile();

  /** Returns what that file holds for this run. */
  Object manifest();

  /** Returns the folder of its own files. Once that is revoked, it can change nothing. */
  Path folder();

  /** Returns what messages call its output. */
  String kind();

  /** Returns the key of the job that started it. */
  String jobKey();

  /** Returns the paths by which the tracker knows the output. */
  List<String> claimed();

  /** Returns the run that the output holds now. */
  Optional<R> held() throws IOException;

  /** Returns the first way in which another run differs in its output, as a phrase, or null. */
  @Nullable String difference(R other);

  /**
   * Refuses a folder with files that no run like this one has written, given the run that it holds.
   */
  void refuseForeignFiles(@Nullable R held) throws IOException;

  /** Whether it has nothing to protect from a later run, which then replaces it at once. */
  boolean yieldsTo(R later) throws IOException;

  /** Whether an equal run must take its place, since it cannot be completed. */
  boolean mustStartAgain() throws IOException;

  /** Deletes what it has written, as long as the permit has not been revoked. */
  void erase(Path permit) throws IOException;

  /** The same, as far as a run that replaces it needs that. */
  default void makeWay(Path permit) throws IOException {
    erase(permit);
  }

  /** Returns the files of others that were set aside. */
  default void putBack() throws IOException {}

  default Path state() {
    return requireNonNull(manifestFile().getParent());
  }

  /** Returns the folders of the runs that have worked towards the output. */
  default List<Path> runFolders() throws IOException {
    return storage().list(state()).stream()
        .filter(entry -> entry.getFileName().toString().startsWith(PREFIX))
        .toList();
  }

  /** Returns the folder of its bulky files, which goes when it ends. */
  default Path scratch() {
    return folder().resolve(Output.SCRATCH);
  }

  /** Returns where the manifest of a run in this folder lies until it replaces the output's. */
  static Path waitingManifest(Path folder, Path manifestFile) {
    return folder.resolve(Output.REPLACING).resolve(manifestFile.getFileName());
  }

  /** Whether the output is still that of an earlier run. */
  default boolean isWaiting() {
    return storage().exists(waitingManifest(folder(), manifestFile()));
  }
}
