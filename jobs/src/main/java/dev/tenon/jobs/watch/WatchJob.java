package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the folder now and then, and publishes in path order the files that have stopped
 * changing.
 */
public final class WatchJob implements JobType {
  /** So that what it remembers of them fits in a checkpoint. */
  private static final int FILES_PER_LOOK = 300;

  private static final Pattern UNFINISHED =
      Pattern.compile(".*\\.(tmp|part|partial|crdownload|filepart|inprogress)|.*~");

  /** The files that were new at a look, each as a hash of its path, size and time. */
  private record Look(long at, Set<Long> files) {}

  @Override
  public String name() {
    return SourceSpec.WATCH;
  }

  @Override
  public Plan plan(PlanContext context) {
    return context.stages().isEmpty()
        ? new Plan.Stage("watch", List.of(Plan.Task.of(0)))
        : new Plan.Done(Json.NULL);
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    String name = context.spec().as(String.class);
    try {
      SourceView source = context.sources().show(name);
      return source.finished() || !context.jobKey().endsWith(source.id())
          ? Outcome.done(null)
          : look(context, source);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      return Outcome.done(null);
    }
  }

  private static Outcome look(TaskContext context, SourceView source) throws IOException {
    SourceSpec spec = source.spec();
    Storage storage = new Storage(context.roots());
    Path folder = Path.of(requireNonNull(spec.watch()));
    Set<String> known = new HashSet<>();
    for (long from = 0; from < source.publications(); ) {
      List<Publication> page = context.sources().publications(spec.name(), from);
      page.forEach(publication -> known.add(publication.path()));
      from += Math.max(1, page.size());
    }
    // Such a file is taken again once it has been mended.
    Set<InputFile> withdrawn =
        source.withdrawn().stream()
            .map(
                file ->
                    new InputFile(
                        requireNonNull(file.path()),
                        requireNonNullElse(file.size(), -1L),
                        requireNonNullElse(file.modified(), -1L),
                        file.tag()))
            .collect(Collectors.toSet());
    List<InputFile> fresh =
        Listing.under(storage, folder).stream()
            .filter(
                file ->
                    !known.contains(file.path())
                        && !withdrawn.contains(file)
                        && !UNFINISHED.matcher(file.path()).matches())
            .toList();
    Look before = requireNonNullElse(context.checkpoint().as(Look.class), new Look(0, Set.of()));
    long now = context.now();
    int taken = 0;
    String refusal = null;
    for (;
        taken < fresh.size()
            && now - before.at() >= spec.settleMillis()
            && before.files().contains(hash(fresh.get(taken)));
        taken++) {
      InputFile file = fresh.get(taken);
      if ((file.size() == 0 && !source.closing()) || !whole(storage, file)) {
        break;
      }
      refusal = publish(context, spec, folder, file);
      if (refusal != null) {
        break;
      }
    }
    if (source.closing() && taken == fresh.size()) {
      IntStream.range(0, spec.partitions())
          .forEach(partition -> context.sources().finish(spec.name(), partition));
      return Outcome.done(null);
    }
    Set<Long> waiting =
        fresh.stream()
            .skip(taken)
            .limit(FILES_PER_LOOK)
            .map(WatchJob::hash)
            .collect(Collectors.toSet());
    return new Outcome.Parked(
        Json.of(new Look(now, waiting)),
        taken == fresh.size()
            ? "files in " + folder
            : fresh.get(taken).path()
                + (refusal == null ? " to be complete" : " to be moved away: " + refusal),
        Map.of(),
        spec.settleMillis());
  }

  /**
   * Returns why the source refuses the file, or null. The watch outlives that, or the source could
   * never finish.
   */
  private static @Nullable String publish(
      TaskContext context, SourceSpec spec, Path folder, InputFile file) {
    int partition = BlockName.partitionOf(folder.relativize(file.toPath()).getName(0).toString());

    try {
      context
          .sources()
          .publish(
              spec.name(),
              new Publication(
                  UUID.randomUUID().toString(),
                  file.path(),
                  partition < 0 ? null : partition,
                  null,
                  file.size(),
                  file.modified(),
                  null,
                  file.tag()),
              true);
      return null;
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT && e.code() != ErrorCode.CONFLICT) {
        throw e;
      }
      return e.getMessage();
    }
  }

  private static long hash(InputFile file) {
    return UUID.nameUUIDFromBytes(file.toString().getBytes(UTF_8)).getLeastSignificantBits();
  }

  /** A writer that has paused in the middle of a record leaves a file that is cut off. */
  private static boolean whole(Storage storage, InputFile file) throws IOException {
    try (Rows rows =
        RowFiles.open(
            storage,
            file.toPath(),
            Reading.of(InputSpec.USUAL.with("encoding", "ISO-8859-1"), List.of()))) {
      while (rows.next()) {}
      // What was read may be newer than what was listed, and would then be published under the old
      // size.
      return storage.describe(file.toPath()).equals(file);
    } catch (TenonException e) {
      // Any other fault is for the join to report, which knows how the file is to be read.
      return Stream.of("is cut off", "is never closed", "does not exist")
          .noneMatch(String.valueOf(e.getMessage())::contains);
    }
  }
}
