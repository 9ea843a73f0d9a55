package dev.tenon.jobs.join.inspect;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.Side;
import dev.tenon.join.write.Layout;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.rows.Lineage;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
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
 * @param unfinished a folder among them whose job has not finished
 */
public record Provenance(Lineage lineage, boolean mixed, @Nullable Path unfinished) {
  /** In the output of {@code tenon partition}, which has no other record. */
  public static final String FILE = "_lineage.json";

  private static final int DEPTH = 4;

  public static Provenance of(Storage storage, List<InputFile> files) throws IOException {
    // With whether the files lie in partition folders under it.
    Map<Path, Boolean> folders = new LinkedHashMap<>();
    for (Path folder :
        files.stream()
            .flatMap(file -> Stream.ofNullable(file.toPath().getParent()))
            .distinct()
            .map(Storage::real)
            .toList()) {
      boolean partition = BlockName.partitionOf(String.valueOf(folder.getFileName())) >= 0;
      folders.put(partition ? requireNonNull(folder.getParent()) : folder, partition);
    }
    Set<Lineage> found = new LinkedHashSet<>();
    Path unfinished = null;
    for (Path folder : folders.keySet()) {
      Writer writer = Writer.of(storage, folder);
      if (writer == null) {
        Path file = folder.resolve(FILE);
        boolean partitioned = folders.getOrDefault(folder, false) && storage.reaches(file);
        found.add(
            partitioned
                ? storage.readJson(file, Lineage.class).orElse(Lineage.NONE)
                : Lineage.NONE);
      } else {
        found.add(writer.lineage());
        unfinished = storage.exists(writer.run.report()) ? unfinished : writer.folder;
      }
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
            "The join that writes "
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
}
