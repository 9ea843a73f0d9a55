package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.output.OutputClaim;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.OwningRun;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a training or a scoring. Each job has its own, and earlier results stay until its own
 * are ready.
 */
public record ModelRun(Storage storage, Path out, Receipt manifest) implements OwningRun<ModelRun> {
  private static final String STATE = "_tenon-state";
  private static final String ENTITIES = "entities";

  /** Returns the run that a job would begin. A model has no files of scores. */
  static ModelRun of(Work work, Context context, String inputs, int files) {
    return new ModelRun(
        work.storage(),
        work.out(),
        new Receipt(Model.VERSION, inputs, files, Json.NULL, work.run(), context.jobKey()));
  }

  /**
   * Returns what a training or a scoring has left in a folder. Version 1 left no receipt beside a
   * model.
   */
  public static Optional<ModelRun> find(Storage storage, Path out) throws IOException {
    boolean left =
        storage.exists(out.resolve(STATE))
            || storage.exists(out.resolve(Work.FOLDER))
            || (storage.exists(out.resolve(Model.FILE))
                && storage.exists(out.resolve(Output.REPORT)));
    ModelRun unknown = new ModelRun(storage, out, Receipt.UNKNOWN);
    return left ? Optional.of(unknown.held().orElse(unknown)) : Optional.empty();
  }

  static String part(int share) {
    return String.format(Locale.ROOT, "part-%05d.csv", share);
  }

  /** Claims the output. It returns the result instead if the output holds that already. */
  Optional<Json> begin(boolean overwrite, PlanContext context) throws IOException {
    ModelRun taken = OutputClaim.take(this, overwrite, context);
    if (taken.isWhole()) {
      taken.work().end();
      return Optional.of(taken.manifest.result());
    }
    // Otherwise a job that began at the same moment has got its run in first, which now yields.
    return taken.folder().equals(folder()) ? Optional.empty() : begin(overwrite, context);
  }

  /** Takes the place of the earlier run, so that this one's files can be put in place. */
  void install(boolean overwrite, PlanContext context) throws IOException {
    // A job that a release began has not claimed the output in this way.
    if (!isWaiting()
        && storage.isFolder(folder())
        && held().filter(run -> run.folder().equals(folder())).isEmpty()) {
      OutputClaim.take(this, overwrite, context);
    }
    OutputClaim.install(this, context);
  }

  void noteResult(Json result) throws IOException {
    storage.replace(
        Json.of(
                new Receipt(
                    Model.VERSION,
                    manifest.inputs(),
                    manifest.files(),
                    result,
                    manifest.run(),
                    manifest.jobKey()))
            + "\n",
        folder(),
        manifestFile());
  }

  private Work work() {
    return new Work(storage, out, requireNonNullElse(manifest.run(), "none"));
  }

  private boolean scores() {
    return manifest.files() > 0;
  }

  @Override
  public Path manifestFile() {
    return out.resolve(STATE).resolve("receipt.json");
  }

  @Override
  public Path folder() {
    return work().folder();
  }

  @Override
  public Path scratch() {
    return folder();
  }

  /** A job's attempts share its folder, so none of them may revoke that. */
  @Override
  public List<Path> runFolders() throws IOException {
    return Stream.concat(
            OwningRun.super.runFolders().stream(), storage.list(out.resolve(Work.FOLDER)).stream())
        .filter(other -> !other.equals(folder()))
        .toList();
  }

  @Override
  public String kind() {
    return scores() ? "set of scores" : "model";
  }

  @Override
  public String jobKey() {
    return requireNonNullElse(manifest.jobKey(), "");
  }

  @Override
  public List<String> claimed() {
    return Claims.spellings(List.of(out));
  }

  @Override
  public Optional<ModelRun> held() throws IOException {
    return OutputRun.readManifest(
            storage, new Output(out), manifestFile(), Model.VERSION, Receipt.class)
        .or(
            () ->
                Optional.of(Receipt.UNKNOWN).filter(any -> storage.exists(out.resolve(Model.FILE))))
        .map(receipt -> new ModelRun(storage, out, receipt));
  }

  @Override
  public @Nullable String difference(ModelRun other) {
    return manifest.inputs().equals(other.manifest.inputs())
        ? null
        : scores() ? "another model, key or input" : "other options or input";
  }

  @Override
  public void refuseForeignFiles(@Nullable ModelRun held) throws IOException {
    boolean hasScores = held != null && held.scores() && held.hasResults();
    if (scores()
        && !hasScores
        && storage.list(out).stream()
            .map(entry -> entry.getFileName().toString())
            .anyMatch(name -> !Set.of(Work.FOLDER, STATE, Unfinished.MARKER).contains(name))) {
      throw badInput(
          "%s is not an empty folder, and holds no scores that Tenon has a record of; choose"
              + " another --out.",
          out);
    }
    if (!scores()
        && (hasScores
            || Unfinished.isMarked(storage, out)
            || storage.exists(out.resolve(Output.STATE))
            || (storage.exists(out.resolve(Output.REPORT))
                && !storage.exists(out.resolve(Model.FILE))))) {
      throw badInput("%s holds another job's output; choose another --out.", out);
    }
  }

  /** Returns the files that it has once it is finished, but for its entities'. */
  List<Path> results() {
    return scores()
        ? IntStream.range(0, manifest.files()).mapToObj(share -> out.resolve(part(share))).toList()
        : List.of(out.resolve(Output.REPORT), out.resolve(Model.FILE));
  }

  private boolean hasResults() throws IOException {
    return !Collections.disjoint(Set.copyOf(storage.list(out)), results());
  }

  private boolean isWhole() throws IOException {
    return manifest.finished()
        && !Unfinished.isMarked(storage, out)
        && Set.copyOf(storage.list(out)).containsAll(results());
  }

  /** Whether a job may still be at work on the output. */
  public boolean isUnderWay() {
    return storage.exists(out.resolve(Work.FOLDER));
  }

  @Override
  public boolean yieldsTo(ModelRun later) throws IOException {
    return !hasResults();
  }

  @Override
  public boolean mustStartAgain() throws IOException {
    return !isWhole();
  }

  /** A model stays, since the next takes its place by one rename. */
  @Override
  public void makeWay(Path permit) throws IOException {
    storage.revoke(folder());
    if (scores() && hasResults()) {
      Unfinished.mark(storage, out, permit, "scoring", "");
      for (Path file : results()) {
        storage.deleteWhile(file, permit);
      }
    }
  }

  @Override
  public void erase(Path permit) throws IOException {
    makeWay(permit);
    for (Path file : allResults()) {
      storage.deleteWhile(file, permit);
    }
    storage.deleteWhile(out.resolve(Unfinished.MARKER), permit);
    storage.delete(out.resolve(ENTITIES));
    storage.delete(out.resolve(Work.FOLDER));
  }

  /** Deletes the bulk without writing anything, for a disk that is full. */
  public void makeRoom() throws IOException {
    storage.deleteTree(out.resolve(Work.FOLDER));
    for (Path file : allResults()) {
      storage.delete(file);
    }
  }

  private List<Path> allResults() throws IOException {
    if (scores() || !storage.exists(out.resolve(Model.FILE))) {
      return scores() ? results() : List.of();
    }
    Model.Entities entities = Model.read(storage, out.resolve(Model.FILE)).entities();
    List<Path> files = new ArrayList<>(storage.list(out.resolve(ENTITIES)));
    files.removeIf(
        file ->
            entities == null || !entities.files().contains(ENTITIES + "/" + file.getFileName()));
    files.addAll(results());
    return files;
  }
}
