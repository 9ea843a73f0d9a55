package dev.tenon.jobs.join.state;

import dev.tenon.api.Json;
import dev.tenon.api.source.Publication;
import dev.tenon.engine.plan.Side;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A copy of one side's publications in the run's folder, so that {@code explain} needs no tracker.
 * While the side is open it is kept up only so far, or it would grow without bound.
 */
public record PublishedList(Run run, Side side) {
  public static final int MOST_WHILE_OPEN = 500;

  /** The list is empty where there are too many. */
  public record Stored(long size, int withdrawals, List<Publication> publications) {
    public boolean listsAll() {
      return publications.size() == size;
    }
  }

  /** The file as its publisher described it, if that gave its size and time. */
  public static Optional<InputFile> stated(Publication publication) {
    return publication.path() == null
            || publication.size() == null
            || publication.modified() == null
        ? Optional.empty()
        : Optional.of(
            new InputFile(
                publication.path(), publication.size(), publication.modified(), publication.tag()));
  }

  private Path file() {
    return run.folder().resolve("published-" + side.word() + ".json");
  }

  /** Absent in version 1, where each partition noted each file. */
  public Optional<Stored> find() throws IOException {
    return run.storage().readJson(file(), Stored.class);
  }

  public void update(long size, int withdrawals, boolean ended, Supplier<List<Publication>> all)
      throws IOException {
    Stored old = find().orElse(null);
    boolean listed = ended || size <= MOST_WHILE_OPEN;
    if (old == null
        || (listed
            ? size > old.size() || withdrawals > old.withdrawals() || !old.listsAll()
            : old.listsAll() && size > old.size())) {
      run.storage()
          .replace(
              Json.of(new Stored(size, withdrawals, listed ? all.get() : List.of())) + "\n",
              run.folder(),
              file());
    }
  }
}
