package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.PublishedList;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.TakenFiles;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One side of a join over sources, as a list of publications. A side of plain files is a list that
 * is finished.
 */
public final class Publications {
  /** The name to park on and its count, read before anything else; empty for plain files. */
  public final Map<String, Long> events;

  private final Context context;
  private final Manifest manifest;
  private final Side side;
  private final @Nullable SourceView source;

  public Publications(Context context, Manifest manifest, Side side) {
    this.context = context;
    this.manifest = manifest;
    this.side = side;
    String name = sourceName(manifest.plan(), side);
    events =
        name != null && context instanceof TaskContext task
            ? Map.of(Sources.event(name), task.count(Sources.event(name)))
            : Map.of();
    source = name == null ? null : context.sources().show(name);
    if (source != null && !source.id().equals(manifest.sources().get(side.word()))) {
      throw new TenonException(
          ErrorCode.CONFLICT, "The source " + name + " was deleted while this join ran.");
    }
  }

  public static @Nullable String sourceName(JoinPlan plan, Side side) {
    return plan.input(side).origin() instanceof Origin.Source source ? source.name() : null;
  }

  public boolean grows() {
    return source != null;
  }

  String label() {
    return manifest.plan().input(side).label();
  }

  int withdrawals() {
    return source == null ? 0 : source.withdrawn().size();
  }

  List<Publication> all() {
    List<Publication> all = new ArrayList<>();
    while (all.size() < size()) {
      all.addAll(from(all.size()));
    }
    return all;
  }

  /**
   * Some of the files, as they were when they were published or read. All partitions together name
   * every one.
   */
  List<InputFile> lookedAfterBy(int partition, TakenFiles taken) throws IOException {
    Map<Integer, InputFile> noted = taken.inputs();
    List<InputFile> files = new ArrayList<>();
    List<Publication> all = all();
    for (int number = 0; number < all.size(); number++) {
      Publication file = all.get(number);
      int owner =
          requireNonNullElse(
              file.partition(), manifest.partitions().get(number % manifest.partitions().size()));
      if (file.path() != null && noted.containsKey(number)) {
        files.add(noted.get(number));
      } else if (owner == partition) {
        PublishedList.stated(file).ifPresent(files::add);
      }
    }
    return files;
  }

  /** For {@code explain}. */
  public void copyTo(Run run, boolean ended) throws IOException {
    // Only a join that has both sides is explained.
    if (manifest.plan().party() != null) {
      return;
    }
    new PublishedList(run, side).update(size(), withdrawals(), ended || source == null, this::all);
  }

  public boolean finished(int partition) {
    return source == null || source.partitions().get(partition).finished();
  }

  public long size() {
    return source == null ? manifest.files(side).size() : source.publications();
  }

  /** At least one publication from this number on, which must be below the size. */
  public List<Publication> from(int number) {
    if (source != null) {
      return context.sources().publications(source.spec().name(), number).stream()
          .limit(size() - number)
          .toList();
    }
    InputFile file = manifest.files(side).get(number);
    int folder =
        manifest.scans().stream()
            .filter(
                scan ->
                    scan.side() == side
                        && number >= scan.first()
                        && number < scan.first() + scan.count())
            .findFirst()
            .orElseThrow()
            .partition();
    return List.of(
        new Publication(
            "plain",
            file.path(),
            folder < 0 ? null : folder,
            null,
            file.size(),
            file.modified(),
            null,
            file.tag()));
  }

  /** The file as it is now, if that is as it was published. */
  public InputFile file(Storage storage, Publication publication) throws IOException {
    JoinPlan plan = manifest.plan();
    if (source != null
        && publication.partition() == null
        && source.partitions().size() > 1
        && !source.spec().key().equals(plan.options(side).key())) {
      throw badInput(
          "%s is to be split by %s, the key of the source %s, but the join's key is %s; use one key"
              + " for both.",
          publication.path(), source.spec().key(), source.spec().name(), plan.options(side).key());
    }
    InputFile now = storage.describe(Path.of(requireNonNull(publication.path())));
    storage.checkUnchanged(
        new InputFile(
            now.path(),
            requireNonNullElse(publication.size(), now.size()),
            requireNonNullElse(publication.modified(), now.modified()),
            publication.tag()));
    return now;
  }

  /** Shows this job on a partition's track, unless another join over the source is shown there. */
  void mark(Sources.Track track, int partition, boolean done) {
    if (source == null) {
      return;
    }
    SourceView.Partition manifested = source.partitions().get(partition);
    SourceView.Track seen = track == Sources.Track.SYNC ? manifested.sync() : manifested.join();
    String holder = Sources.holder(context.job());
    try {
      if (seen.step() == SourceView.Step.FREE) {
        context.sources().allocate(source.spec().name(), track, holder, partition);
      }
      if (done && seen.step() != SourceView.Step.DONE) {
        context.sources().complete(source.spec().name(), track, holder, partition);
      }
    } catch (TenonException e) {
      if (e.code() != ErrorCode.CONFLICT) {
        throw e;
      }
    }
  }

  /** The folder below which names can be columns: the one that a source watches. */
  public @Nullable Path root() {
    return source == null || source.spec().watch() == null ? null : Path.of(source.spec().watch());
  }
}
