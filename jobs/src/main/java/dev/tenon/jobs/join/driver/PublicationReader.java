package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.source.Publication;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.write.Layout;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.PublishedList;
import dev.tenon.jobs.join.state.Share;
import dev.tenon.jobs.join.state.SharedScans;
import dev.tenon.jobs.join.state.TakenFiles;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets one partition's keys out of a published file: by a scan of its own, or from one that all
 * partitions share.
 */
record PublicationReader(
    JoinAttempt attempt, Publications published, TakenFiles files, Layout layout) {
  /**
   * How often a task looks for another's scan before it gives up its slot. Most files are small.
   */
  private static final int LOOKS = 10;

  private static final Duration PAUSE = Duration.ofMillis(20);

  /**
   * A claim lasts this long, plus the time of a slow scan. It must end, since waiting partitions
   * can take all the slots.
   */
  private static final long CLAIM_MILLIS = 5000;

  private static final long SLOW_BYTES_PER_MILLI = 5000;

  /** The file is null if the partition has no row of it. */
  record Read(ScanSummary summary, InputState.@Nullable Live file) {
    static final Read NOTHING = new Read(ScanSummary.NONE, null);
  }

  /** Returns null while another partition scans the file. */
  @Nullable Read read(Publication publication, InputState before) throws IOException {
    if (publication.partition() != null
        && attempt.plan.rewritesKeys()
        && attempt.run.manifest().partitions().size() > 1) {
      throw badInput(
          "%s was published to one partition, and --key-as can move its rows to others; publish"
              + " files without a partition.",
          publication.path());
    }
    int number = before.next();
    Share share =
        new Share(
            files.partition(),
            publication.partition() == null ? attempt.run.manifest().partitions().size() : 1,
            published.grows() && attempt.plan.rule().timed()
                ? before.watermark(attempt.plan.input(files.side()))
                : Long.MIN_VALUE);
    if (share.partitions() == 1) {
      InputState.Taken taken =
          new InputState.Taken(
              number,
              published.file(attempt.run.storage(), publication),
              share,
              before.rows(),
              null);
      Scanner.Result scanned =
          scan(
              Scanner.Work.of(number, taken.file(), new Spread(1, 0), share.lateBefore()),
              before.read().sightings());
      if (PublishedList.stated(publication).isEmpty()) {
        files.note(taken);
      }
      files.publish(taken, scanned);
      return new Read(scanned.summary(), live(taken, scanned.summary().times()));
    }
    SharedScans.Scanned scanned =
        sharedScan(number, publication, before.read().sightings()).orElse(null);
    return scanned == null
        ? null
        : ownPart(
            scanned,
            new InputState.Taken(
                number,
                scanned.file(),
                share,
                before.rows(),
                new InputState.Shared(scanned.shuffled(), false)));
  }

  private Scanner.Result scan(Scanner.Work work, Sightings before) throws IOException {
    Side side = files.side();
    Scanner.Result scanned =
        new Scanner(
                attempt.run.storage(),
                attempt.plan.input(side),
                attempt.plan.leavesGaps(),
                layout.shape(side),
                () -> layout.survey(attempt.plan, side),
                Scanner.Rest.KEPT,
                attempt.memory())
            .scan(work, attempt.staging(), attempt.context::progress);
    Optional<String> misfit = layout.misfit(attempt.plan, side, scanned.summary().columns());
    if (misfit.isPresent()) {
      throw badInput(
          "%s has '%s', which does not fit the columns and types that the source's first"
              + " file set; join without --merge and --out-format.",
          work.ranges().get(0).file().path(), misfit.get());
    }
    InputFaults.refuse(attempt.run.storage(), attempt.plan, layout, side, scanned.summary());
    // Before the scan is stored, so that the file is read again once an option has settled it.
    JoinChecks.refuseTimes(side, before.plus(scanned.summary().sightings()), attempt.plan);
    return scanned;
  }

  private Optional<SharedScans.Scanned> sharedScan(
      int number, Publication publication, Sightings before) throws IOException {
    SharedScans shared = files.shared();
    Optional<SharedScans.Scanned> scanned = shared.find(number);
    if (scanned.isPresent()) {
      return scanned;
    }
    Storage storage = attempt.run.storage();
    InputFile file = published.file(storage, publication);
    boolean shuffled =
        attempt.movement.shuffles(
            storage,
            List.of(file),
            attempt.run.folder(),
            attempt.run.manifest().partitions().size());
    long now = attempt.context.now();
    SharedScans.Claim claim =
        shared.claim(
            number,
            new SharedScans.Claim(
                files.partition(),
                shuffled,
                now + CLAIM_MILLIS + file.size() / SLOW_BYTES_PER_MILLI),
            now);
    if (claim.partition() == files.partition()) {
      Scanner.Result result =
          scan(
              Scanner.Work.of(number, file, shared.spread(claim.shuffled()), Long.MIN_VALUE),
              before);
      if (PublishedList.stated(publication).isEmpty()) {
        shared.note(number, file);
      }
      shared.publish(number, file, claim.shuffled(), result);
    }
    for (int look = 0; scanned.isEmpty() && look < LOOKS; look++) {
      LockSupport.parkNanos(PAUSE.toNanos() * Math.min(look, 1));
      scanned = shared.find(number);
    }
    return scanned;
  }

  /** Which rows are late depends on the partition, so that is judged here. */
  private Read ownPart(SharedScans.Scanned scanned, InputState.Taken shared) throws IOException {
    Keys keys = files.keys(List.of(shared));
    long late = 0;
    long oldest = Long.MAX_VALUE;
    long newest = Long.MIN_VALUE;
    for (KeyCursor cursor = keys.open(); attempt.plan.rule().timed() && cursor.next(); ) {
      if (cursor.micros() < shared.share().lateBefore()) {
        late++;
      } else {
        oldest = Math.min(oldest, cursor.micros());
        newest = cursor.micros() < Times.NEVER ? Math.max(newest, cursor.micros()) : newest;
      }
    }
    // An invalid row has no key to go by, so the first partition counts it.
    ScanSummary flaws = files.partition() == 0 ? scanned.summary() : ScanSummary.NONE;
    ScanSummary summary =
        new ScanSummary(
            keys.rows() + flaws.invalid(),
            flaws.invalid(),
            late,
            flaws.firstFlaw(),
            flaws.unreadableTimes(),
            new TimeSpan(oldest, newest),
            List.of(),
            flaws.notes(),
            scanned.summary().sightings());
    if (keys.rows() == 0) {
      return new Read(summary, null);
    }

    return new Read(
        summary,
        live(
            late > 0 || attempt.plan.party() == Side.LEADER
                ? withOwnKeys(shared, keys, scanned.shuffled())
                : shared,
            summary.times()));
  }

  private InputState.Taken withOwnKeys(InputState.Taken shared, Keys keys, boolean shuffled)
      throws IOException {
    Path staged = attempt.staging().newFile();
    try (KeyWriter out = new KeyWriter(attempt.run.storage().create(staged), 1, attempt.memory())) {

      for (KeyCursor cursor = keys.open(); cursor.next(); ) {
        if (!attempt.plan.rule().timed() || cursor.micros() >= shared.share().lateBefore()) {
          out.append(0, cursor.rows(), cursor.row());
        } else if (attempt.plan.leavesGaps()) {
          out.skipTo(0, out.span(0) + 1);
        }
      }
    }
    InputState.Taken own =
        new InputState.Taken(
            shared.number(),
            shared.file(),
            shared.share(),
            shared.base(),
            new InputState.Shared(shuffled, true));
    files.publishKeys(own, staged);
    return own;
  }

  private InputState.Live live(InputState.Taken taken, TimeSpan times) throws IOException {
    Keys keys = files.keys(List.of(taken));
    Bytes last = new Bytes();
    for (KeyCursor cursor = keys.open();
        attempt.plan.rule().joiner() == Rule.Joiner.SORT_RUN && cursor.nextWithKey(); ) {
      last.clear().put(cursor.key());
    }
    return new InputState.Live(
        taken,
        keys.segments().get(0).span(),
        times,
        HexFormat.of().formatHex(last.copy()),
        List.of());
  }
}
