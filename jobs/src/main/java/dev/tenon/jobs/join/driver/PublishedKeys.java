package dev.tenon.jobs.join.driver;

import dev.tenon.api.source.Publication;
import dev.tenon.api.source.Sources;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.Layout;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.TakenFiles;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A side whose files are read in the order of their publication, once each. */
final class PublishedKeys implements KeySupplier {
  /** A step takes no more, so that a long backlog is checkpointed as it goes. */
  private static final int STEP_FILES = 64;

  private final JoinAttempt attempt;
  private final Side side;
  private final int partition;
  private final Publications published;
  private final TakenFiles files;
  private final PublicationReader reader;
  private final SourceHistory history;
  private boolean heldUp;

  PublishedKeys(JoinAttempt attempt, Side side, int partition) throws IOException {
    this.attempt = attempt;
    this.side = side;
    this.partition = partition;
    published = new Publications(attempt.context, attempt.run.manifest(), side);
    files = new TakenFiles(attempt.run, side, partition);
    history = new SourceHistory(published, partition);
    reader =
        new PublicationReader(
            attempt, published, files, attempt.run.read(attempt.run.layoutFile(), Layout.class));
  }

  @Override
  public Map<String, Long> events() {
    return published.events;
  }

  @Override
  public InputState readOn(InputState from) throws IOException {
    heldUp = false;
    InputState state = history.checked(from);
    List<InputState.Live> live = new ArrayList<>(from.live());
    // Plain files promise no order, so nothing can be decided before all of them are read.
    while (state.next() < published.size()
        && (!published.grows() || live.size() - from.live().size() < STEP_FILES)) {
      for (Publication publication : published.from(state.next())) {
        boolean mine = publication.concerns(partition);
        PublicationReader.Read read =
            mine && publication.path() != null
                ? reader.read(publication, state)
                : PublicationReader.Read.NOTHING;
        if (read == null) {
          heldUp = true;
          return state.with(live);
        }
        long rows = state.rows();
        if (read.file() != null) {
          live.add(read.file());
          rows = read.file().end();
        }
        long declared =
            mine && publication.completeThrough() != null
                ? Math.max(state.declared(), publication.completeThrough())
                : state.declared();
        state =
            new InputState(
                state.next() + 1,
                rows,
                declared,
                state
                    .read()
                    .plus(read.summary())
                    .withDaysFrom(
                        live.stream()
                            .mapToLong(file -> file.times().from())
                            .min()
                            .orElse(Long.MAX_VALUE)),
                List.of(),
                history.after(state, publication));
      }
    }
    if (state.next() > from.next()) {
      InputFaults.refuse(attempt.run.storage(), attempt.plan, reader.layout(), side, state.read());
    }
    return state.with(live);
  }

  @Override
  public boolean hasMore(InputState read) {
    return !heldUp && read.next() < published.size();
  }

  @Override
  public boolean isHeldUp() {
    return heldUp;
  }

  @Override
  public boolean ended(InputState read) {
    return published.finished(partition) && read.next() == published.size();
  }

  private static List<InputState.Taken> taken(InputState read) {
    return read.live().stream().map(InputState.Live::taken).toList();
  }

  @Override
  public Keys keys(InputState read) throws IOException {
    return files.keys(taken(read));
  }

  @Override
  public RowStore rows(InputState read) {
    return files.rows(taken(read), attempt.access(side));
  }

  @Override
  public void check(InputState read, Keys keys) throws IOException {
    attempt.check(keys, rows(read)::where);
  }

  @Override
  public void begin() {
    published.mark(Sources.Track.JOIN, partition, false);
    published.mark(Sources.Track.SYNC, partition, false);
  }

  @Override
  public void retire(InputState read, InputState kept) throws IOException {
    List<InputState.Taken> retired = read.retiredBy(kept);
    files.delete(retired);
    if (!hasMore(kept)) {
      published.copyTo(attempt.run, false);
    }
    if (ended(kept)) {
      published.mark(Sources.Track.SYNC, partition, true);
    } else if (!retired.isEmpty() || kept.live().isEmpty()) {
      files.shared().sweep(partition);
    }
  }

  /**
   * A file that has served may be deleted, but one that has changed has rows that nobody counted.
   */
  @Override
  public void finish() throws IOException {
    for (InputFile file : published.lookedAfterBy(partition, files)) {
      if (attempt.run.storage().exists(file.toPath())) {
        attempt.run.storage().checkUnchanged(file);
      }
    }
    published.mark(Sources.Track.JOIN, partition, true);
  }
}
