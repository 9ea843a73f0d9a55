package dev.tenon.jobs.train;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Context;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What a training or a scoring has left in a folder, for whoever deletes it. */
public record ModelFolder(Storage storage, Path out) {

  /** Version 1 left no receipt beside a model. */
  public boolean isThere() {
    return storage.exists(out.resolve(Receipt.FOLDER))
        || storage.exists(out.resolve(Work.FOLDER))
        || (storage.exists(out.resolve(Model.FILE)) && storage.exists(out.resolve(Output.REPORT)));
  }

  public boolean isUnfinished() {
    return storage.exists(out.resolve(Work.FOLDER));
  }

  public void delete(Context context) throws IOException {
    Work work = Work.of(context, out.toString());
    work.begin(context);
    List<Path> files = results(work);
    if (Receipt.of(work).map(Receipt::files).orElse(0) > 0) {
      Unfinished.mark(storage, out, work.folder(), "deletion", context.jobKey());
    }
    files.add(out.resolve(Unfinished.MARKER));
    files.addAll(storage.list(out.resolve(Receipt.FOLDER)));
    for (Path file : files) {
      storage.deleteWhile(file, work.folder());
    }
    storage.delete(out.resolve("entities"));
    storage.delete(out.resolve(Receipt.FOLDER));
    work.end();
  }

  /** Deletes the bulk without writing anything, for a disk that is full. */
  public void makeRoom() throws IOException {
    if (isThere()) {
      storage.deleteTree(out.resolve(Work.FOLDER));
      for (Path file : results(new Work(storage, out, ""))) {
        storage.delete(file);
      }
    }
  }

  private List<Path> results(Work work) throws IOException {
    List<Path> files = new ArrayList<>();
    int parts = Receipt.of(work).map(Receipt::files).orElse(0);
    IntStream.range(0, parts).forEach(share -> files.add(out.resolve(ScoreOutput.part(share))));
    if (parts == 0 && storage.exists(out.resolve(Model.FILE))) {
      Model.Entities entities = Model.read(storage, out.resolve(Model.FILE)).entities();
      for (Path file : entities == null ? List.<Path>of() : storage.list(out.resolve("entities"))) {
        if (requireNonNull(entities).files().contains("entities/" + file.getFileName())) {
          files.add(file);
        }
      }
      files.addAll(List.of(out.resolve(Output.REPORT), out.resolve(Model.FILE)));
    }
    return files;
  }
}
