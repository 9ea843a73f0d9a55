package dev.tenon.jobs.join.state;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the jobs that wrote some files have recorded of them.
 *
 * @param mixed whether the files' negatives were sampled in different ways, with no weights to even
 *     that out
 * @param unfinished a folder among them to which a join over a source is still adding
 */
public record Provenance(Lineage lineage, boolean mixed, @Nullable Path unfinished) {
  /** The content of {@link Lineage#FILE}, with the key and time that the rows go by. */
  public record Stored(int version, Lineage lineage, List<String> key, String time) {
    public Stored(Lineage lineage, List<String> key, String time) {
      this(1, lineage, key, time);
    }

    /** For a folder of data files, if {@code build} or {@code partition} wrote them. */
    static Optional<Stored> of(Storage storage, Path folder) throws IOException {
      Path side = BlockFolder.sideOf(folder);
      Path file = side.resolve(Lineage.FILE);
      return (isBuilt(side) || !side.equals(folder)) && storage.reaches(file)
          ? storage.readJson(file, Stored.class)
          : Optional.empty();
    }
  }

  private static boolean isBuilt(Path side) {
    return side.endsWith(Output.MERGED) || BlockFolder.isDay(side);
  }

  private static final int DEPTH = 4;

  public static Provenance of(Storage storage, List<InputFile> files) throws IOException {
    // One folder of files stands for all of its side.
    Map<Path, Path> folders = new LinkedHashMap<>();
    files.stream()
        .flatMap(file -> Stream.ofNullable(file.toPath().getParent()))
        .distinct()
        .map(Storage::real)
        .forEach(folder -> folders.putIfAbsent(BlockFolder.sideOf(folder), folder));
    Set<Lineage> found = new LinkedHashSet<>();
    Path unfinished = null;
    for (Map.Entry<Path, Path> folder : folders.entrySet()) {
      Path side = folder.getKey();
      Writer writer = Writer.of(storage, side);
      Stored stored = writer == null ? Stored.of(storage, folder.getValue()).orElse(null) : null;
      found.add(
          writer != null ? writer.lineage() : stored != null ? stored.lineage() : Lineage.NONE);
      unfinished = writer == null || writer.run.isFinished() ? unfinished : side;
    }
    Lineage all = found.stream().reduce(Lineage.NONE, Lineage::plus);
    if (found.stream().map(Lineage::samplings).distinct().count() <= 1) {
      return new Provenance(
          found.isEmpty() ? all : all.with(found.iterator().next().samplings()), false, unfinished);
    }
    all = all.amongOthers();
    return new Provenance(
        all, all.samplings().stream().anyMatch(one -> one.lost() && one.rate() < 1), unfinished);
  }

  public List<String> warnings() {
    return unfinished == null
        ? List.of()
        : List.of(
            "The job that writes "
                + unfinished
                + " has not finished, or has failed; only its rows so far were read.");
  }

  /** The run that wrote a side's folder. */
  record Writer(Run run, Path folder) {
    /** For a file or folder at or under one side of a join's output, and else null. */
    static @Nullable Writer of(Storage storage, Path input) throws IOException {
      Path side = input;
      for (int depth = 0;
          depth < DEPTH && side != null && storage.reaches(side);
          depth++, side = side.getParent()) {
        if (Output.SIDES.contains(String.valueOf(side.getFileName()))
            && BlockFolder.find(storage, side).isPresent()) {
          Optional<Run> run = Run.find(storage, new Output(side));
          Path out = requireNonNull(side.getParent());
          if (run.isPresent() && run.get().manifest().plan().party() != null) {
            return new Writer(
                new Run(
                    storage, new Output(out, side.getFileName().toString()), run.get().manifest()),
                side);
          }
          run = run.isEmpty() && storage.reaches(out) ? Run.find(storage, new Output(out)) : run;
          if (run.isPresent()) {
            return new Writer(run.get(), side);
          }
        }
      }
      return null;
    }

    Side side() {
      return folder.endsWith(Side.FOLLOWER.word()) ? Side.FOLLOWER : Side.LEADER;
    }

    Lineage lineage() throws IOException {
      Layout layout = run.layout();
      if (run.manifest().version() == 1) {
        layout =
            new Layout(
                layout.leader().with(ofInput(Side.LEADER)),
                layout.follower().with(ofInput(Side.FOLLOWER)));
      }
      return layout.lineage(run.manifest().plan(), side());
    }

    /** Version 1 recorded nothing of its input, so the input is asked, if it is still as it was. */
    private Lineage ofInput(Side side) throws IOException {
      Storage storage = run.storage();
      List<InputFile> read = run.manifest().files(side);
      boolean there =
          !read.isEmpty()
              && storage.reaches(read.get(0).toPath())
              && storage.find(read.get(0).toPath()).filter(read.get(0)::equals).isPresent();
      return there ? Provenance.of(storage, read).lineage() : Lineage.NONE;
    }
  }

  /**
   * Partition folders cannot be trusted if a join has filled them in the leader's order or by a
   * rewritten key, or dealt negatives to them.
   */
  public static boolean liesByKey(Storage storage, Listing listing) throws IOException {
    Writer writer =
        listing.partitions().size() < 2 || listing.files().isEmpty()
            ? null
            : Writer.of(storage, Storage.real(listing.files().get(0).toPath()));
    JoinPlan wrote = writer == null ? null : writer.run().manifest().plan();
    return wrote == null
        || !(requireNonNull(writer).run().manifest().ordered()
            || wrote.rewritesKeys()
            || (wrote.link().isPrivate() && wrote.negatives().rate() > 0));
  }
}
