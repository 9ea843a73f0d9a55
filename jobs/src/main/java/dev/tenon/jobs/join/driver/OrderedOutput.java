package dev.tenon.jobs.join.driver;

import dev.tenon.api.Block;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.OrderedPairs;
import dev.tenon.engine.write.PairSender;
import dev.tenon.engine.write.PairWriter;
import dev.tenon.engine.write.RowSender;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.rows.Reading;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.Scans;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.Readings;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The steps of an output in the leader's whole order. Only keys go to the partitions. Their pairs
 * come back by row number, and each range of the leader is then read again and written beside them.
 * Where a large follower's rows lie scattered, the pairs come by way of the scans that have them.
 */
public final class OrderedOutput {
  /**
   * A range may read this many times its share of a large follower, and some pages more, which its
   * neighbours mostly read too.
   */
  private static final int SHARES_IN_REACH = 4;

  private static final int PAGES_OF_DISORDER = 32;

  private final JoinAttempt attempt;
  private final Run run;
  private final Manifest manifest;
  private final Scans scans;

  /** They come first among the scans, so each one's number is its partition in the output. */
  private final List<InputScan> ranges;

  public OrderedOutput(JoinAttempt attempt) throws IOException {
    this.attempt = attempt;
    run = attempt.run;
    manifest = run.manifest();
    scans = new Scans(run);
    ranges = scansOf(manifest, Side.LEADER);
  }

  private static String pairsName(int partition) {
    return "pairs-" + partition;
  }

  private static String sentName(int scan) {
    return "sent-" + scan;
  }

  /** Returns how many tasks {@link #send} has. */
  public static int senders(Manifest manifest) {
    return manifest.hasLargeFollower() ? scansOf(manifest, Side.FOLLOWER).size() : 0;
  }

  private static List<InputScan> scansOf(Manifest manifest, Side side) {
    return manifest.scans().stream().filter(scan -> scan.side() == side).toList();
  }

  /** Returns, by piece, the number of its scan among those of a side. */
  private static int[] byPiece(List<InputScan> scans) {
    return IntStream.range(0, scans.size())
        .flatMap(scan -> IntStream.generate(() -> scan).limit(scans.get(scan).count()))
        .toArray();
  }

  private LongToIntFunction rangeOf() {
    int[] rangeOfPiece = byPiece(ranges);
    return origin -> rangeOfPiece[FilePlace.file(origin)];
  }

  private PairSender.Routes routes() {
    int count = manifest.outputPartitions().size();
    if (senders(manifest) == 0) {
      return new PairSender.Routes(count, rangeOf(), null);
    }
    int[] scanOfPiece = byPiece(scansOf(manifest, Side.FOLLOWER));
    long pageBytes = attempt.movement.pageBytes();
    long share = manifest.follower().stream().mapToLong(InputFile::size).sum() / count;
    return new PairSender.Routes(
        count,
        rangeOf(),
        new PairSender.Large(
            senders(manifest),
            place -> scanOfPiece[RowStore.pieceOf(place)],
            pageBytes,
            scans.areInPlace() ? SHARES_IN_REACH * share / pageBytes + PAGES_OF_DISORDER : 0));
  }

  /** A reader later holds one chunk of each of so many files, both as it is stored and decoded. */
  private BatchFileWriter writer(Path staged, int parts) throws IOException {
    int files = manifest.partitions().size() + senders(manifest);
    return new BatchFileWriter(
        run.storage().create(staged), parts, attempt.memory() / 8 * parts / Math.max(parts, files));
  }

  private Stream<Segment.Ref> pairsIn(int part) {
    return manifest.partitions().stream().map(other -> new Segment.Ref(pairsName(other), part));
  }

  private Keys read(Stream<Segment.Ref> refs) throws IOException {
    return new Keys(run.storage(), Segment.readAll(run.storage(), run.scratch(), refs.toList()));
  }

  /** Finds the pairs of one partition of the keys. */
  public void match(int partition) throws IOException {
    Scratch scratch = new Scratch(run.storage(), run.scratch());
    if (scratch.has(pairsName(partition)) && run.storage().exists(run.matchedFile(partition))) {
      return;
    }
    Path staged = attempt.newStaging().newFile();
    PairSender.Routes routes = routes();
    Tally tally;
    try (BatchFileWriter out = writer(staged, routes.parts())) {
      PairSender sender = new PairSender(out, routes);
      tally = MatchAhead.into(sender, attempt, partition);
      sender.flush();
    }
    scratch.publish(Map.of(staged, pairsName(partition)));
    run.publish(tally, run.matchedFile(partition));
  }

  /** Sends the rows that have been asked of one of the follower's scans. */
  public void send(int scan) throws IOException {
    Scratch scratch = new Scratch(run.storage(), run.scratch());
    if (scratch.has(sentName(scan))) {
      return;
    }
    Path staged = attempt.newStaging().newFile();
    int parts = manifest.outputPartitions().size();
    try (RowStore rows = scans.rowsOf(ranges.size() + scan, attempt.access(Side.FOLLOWER));
        BatchFileWriter out = writer(staged, parts)) {
      new RowSender(rows, rangeOf(), out, attempt::keepAlive).send(read(pairsIn(parts + scan)));
      rows.checkUnchanged();
    }
    scratch.publish(Map.of(staged, sentName(scan)));
  }

  /** Writes one partition of the output. */
  public void write(int partition) throws IOException {
    attempt.newStaging();
    Keys entries =
        read(
            Stream.concat(
                pairsIn(partition),
                IntStream.range(0, senders(manifest))
                    .mapToObj(scan -> new Segment.Ref(sentName(scan), partition))));
    List<Block> written;
    try (RowStore followers = scans.rows(Side.FOLLOWER, 0, attempt.access(Side.FOLLOWER));
        BlockPublisher publisher =
            run.publisher(partition, run.unlessStaged(attempt.context::commit))) {
      if (entries.rows() > 0) {
        new RangeWriter(attempt, partition, new Returned(partition, entries, followers))
            .write(publisher);
      }
      followers.checkUnchanged();
      written = publisher.finish();
    }
    run.publish(new Run.Joined(Tally.NONE, written, Map.of()), run.joinedFile(partition));
  }

  /** The records that have come back for one range. */
  private final class Returned implements RangeWriter.Records {
    private final int range;
    private final Keys entries;
    private final RowStore followers;

    Returned(int range, Keys entries, RowStore followers) {
      this.range = range;
      this.entries = entries;
      this.followers = followers;
    }

    @Override
    public boolean areOneEach(long rows, long bytes) throws IOException {
      long found = entries.rows() == rows ? OrderedPairs.bytesIfOneEach(entries) : -1;
      return found >= 0 && found <= bytes;
    }

    @Override
    public boolean needTimes() {
      return false;
    }

    @Override
    public void write(Reading reading, BatchReader reader, PairWriter out) throws IOException {
      Readings readings = scans.readings();
      OrderedPairs pairs = new OrderedPairs(entries, followers);
      readings.reread(
          range,
          manifest.leader(),
          new Readings.Again(reading, reader, BatchReader.Carry.VIEWS, attempt.context::progress),
          batch -> {
            if (!pairs.write(batch, batch.key(), out)) {
              throw readings.changed(range, manifest.leader());
            }
          });
      if (pairs.hasMore()) {
        throw readings.changed(range, manifest.leader());
      }
    }

    @Override
    public String where(long origin) {
      InputScan scan = ranges.get(range);
      return manifest.leader().get(scan.first() + FilePlace.file(origin) - scan.piece()).path()
          + ", row "
          + (FilePlace.within(origin) + scans.reading(range).rowsBefore());
    }
  }
}
