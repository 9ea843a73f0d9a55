package dev.tenon.jobs.output;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a job from reading what it would delete or add to. */
public final class OwnInput {
  private OwnInput() {}

  /**
   * Refuses a file that lies in one of the output's places, by whichever path or link it is
   * reached.
   */
  public static void refuse(Storage storage, List<InputFile> files, List<Path> places, Path out) {
    Set<Path> taken =
        places.stream().filter(storage::exists).map(Storage::real).collect(Collectors.toSet());
    for (InputFile file : taken.isEmpty() ? List.<InputFile>of() : files) {
      Path path = file.toPath();
      // The entry itself counts too, where it is a link that leads out again.
      if (Stream.of(
              Storage.real(path),
              Storage.real(requireNonNull(path.getParent())).resolve(path.getFileName()))
          .flatMap(real -> Stream.iterate(real, Objects::nonNull, Path::getParent))
          .anyMatch(taken::contains)) {
        throw badInput(
            "The input %s is part of the output in %s; choose another --out.", path, out);
      }
    }
  }
}
