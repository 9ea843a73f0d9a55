package dev.tenon.jobs.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Which job is the newest to have claimed an output folder. They may have run in different
 * clusters, or in none, and no clocks of two machines are compared: a claim says how old its job
 * was, and the storage says when that was.
 */
public final class Claims {
  private static final String PREFIX = "claim-";

  /**
   * How far a file's time may lag: by a tick of the kernel, or where only whole seconds are kept.
   */
  private static final long FINE_MILLIS = 20;

  private static final long COARSE_MILLIS = 2000;

  private record Claim(int version, long jobAgeMillis) {}

  private Claims() {}

  /**
   * Leaves this job's claim in a folder of state, and says whether it was submitted after all
   * others there. Only then may it delete anything.
   */
  public static boolean isNewest(Storage storage, Path state, Context context) throws IOException {
    Path own =
        state.resolve(PREFIX + UUID.nameUUIDFromBytes(context.jobKey().getBytes(UTF_8)) + ".json");
    storage.createFolders(state);
    Claim claim = new Claim(1, context.now() - context.submittedAt());
    storage.replace(Json.of(claim) + "\n", state, own);
    // An attempt that paused before this write would look younger than its job is.
    context.confirmLease();
    long now = storage.describe(own).modified();
    long submitted = now - claim.jobAgeMillis();
    for (Path other : storage.list(state)) {
      if (other.equals(own) || !isClaim(other)) {
        continue;
      }
      long written = storage.find(other).map(InputFile::modified).orElse(0L);
      long theirs =
          written - storage.readJson(other, Claim.class).map(Claim::jobAgeMillis).orElse(0L);
      long lag = now % 1000 == 0 && written % 1000 == 0 ? COARSE_MILLIS : FINE_MILLIS;
      // One that seems written in the future was copied here, and says nothing.
      if (theirs > submitted + lag && written <= now + COARSE_MILLIS) {
        return false;
      }
      storage.delete(other);
    }
    return true;
  }

  public static TenonException overtaken(Path out) {
    return new TenonException(
        ErrorCode.CONFLICT,
        "A job that was submitted after this one has written to "
            + out
            + "; submit this one anew if it is to replace that.");
  }

  public static TenonException lost(Path out) {
    return new TenonException(
        ErrorCode.CONFLICT,
        out
            + " was overwritten or taken over by a later job, or not every worker sees the same"
            + " folder there.");
  }

  /** The paths as typed and as they really are, since the tracker compares them as text. */
  public static List<String> spellings(List<Path> paths) {
    return paths.stream()
        .flatMap(path -> Stream.of(path, Storage.real(path)))
        .map(Path::toString)
        .distinct()
        .toList();
  }

  static boolean isClaim(Path file) {
    return file.getFileName().toString().startsWith(PREFIX);
  }
}
