package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A folder of scores. They gather among the work files, and earlier ones stay until every row has
 * been scored.
 */
record ScoreOutput(ScoreSpec spec, Work work) {
  static String part(int share) {
    return String.format(Locale.ROOT, "part-%05d.csv", share);
  }

  /**
   * Refuses a folder that this job may not write, or returns the receipt of one that holds its
   * result already.
   */
  Optional<Receipt> inspect(String inputs, List<List<InputFile>> shares) throws IOException {
    Storage storage = work.storage();
    if (storage.exists(work.out()) && !storage.isFolder(work.out())) {
      throw badInput("%s is a file; --out needs a folder.", spec.out());
    }
    Receipt receipt = Receipt.of(work).filter(found -> found.files() > 0).orElse(null);
    if (receipt == null) {
      if (storage.list(work.out()).stream()
          .anyMatch(
              entry ->
                  !entry.endsWith(Work.FOLDER)
                      && !entry.endsWith(Receipt.FOLDER)
                      && !entry.endsWith(Unfinished.MARKER))) {
        throw badInput(
            "%s is not an empty folder, and holds no scores that Tenon has a record of; choose"
                + " another --out.",
            spec.out());
      }
      return Optional.empty();
    }
    OwnInput.refuse(
        storage, shares.stream().flatMap(List::stream).toList(), parts(receipt), work.out());
    if (!spec.overwrite() && !receipt.inputs().equals(inputs)) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          spec.out()
              + " holds scores from another model, key or input; pass --overwrite to replace them,"
              + " or choose another --out.");
    }
    boolean whole =
        receipt.finished()
            && !Unfinished.isMarked(storage, work.out())
            && storage.list(work.out()).containsAll(parts(receipt));
    return whole && !spec.overwrite() ? Optional.of(receipt) : Optional.empty();
  }

  private List<Path> parts(Receipt receipt) {
    return IntStream.range(0, receipt.files())
        .mapToObj(share -> work.out().resolve(part(share)))
        .toList();
  }

  /** Deletes the earlier scores, and notes which are to come. */
  void clear(PlanContext context, String inputs, int files) throws IOException {
    Storage storage = work.storage();
    Path permit = permit();
    Receipt old = Receipt.of(work).orElse(null);
    boolean resumes = old != null && old.inputs().equals(inputs) && !spec.overwrite();
    boolean foreign =
        old != null
            && !old.inputs().equals(inputs)
            && !(old.inputs().isEmpty() && spec.overwrite());
    if (foreign && !(spec.overwrite() && storage.isFolder(permit))) {
      throw work.takenOver();
    }
    work.announce(context, !resumes);

    Unfinished.mark(storage, work.out(), work.folder(), "scoring", context.jobKey());
    if (old != null && !resumes && storage.isFolder(permit)) {
      new Receipt(Model.VERSION, "", old.files(), Json.NULL).store(work);
      for (Path part : parts(old)) {
        storage.deleteWhile(part, permit);
      }
    }
    storage.revoke(permit);
    new Receipt(Model.VERSION, inputs, files, Json.NULL).store(work);
  }

  /** It goes before the first new part comes, since that has the name of an old one. */
  Path permit() {
    return work.folder().resolve(Output.REPLACING);
  }

  void publish(int share) throws IOException {
    Path target = work.out().resolve(part(share));
    if (!work.storage().exists(target)) {
      work.storage().publish(work.folder().resolve(part(share)), target);
      work.storage().force(work.out());
    }
  }
}
