package dev.tenon.join;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.keys.RowSet;
import dev.tenon.join.match.Partners;
import dev.tenon.records.block.BlockWriter;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through a partition's leader rows in order, writes what each yields, and counts. */
public final class Pairing {
  private final JoinSpec spec;
  private final int partition;
  private final PairWriter writer;
  private final BlockWriter blocks;

  // Pairs wait here, so that their rows can be fetched together.
  private final KeyRow[] leaders = new KeyRow[KeyRow.BATCH + 1];
  private final @Nullable KeyRow[] followers = new KeyRow[leaders.length];
  private final KeyRow[] copies =
      Stream.generate(KeyRow::new).limit(leaders.length).toArray(KeyRow[]::new);
  private int queued;

  private long rows;
  private long matched;
  private long pairs;
  private long negatives;

  /** What became of the valid rows. */
  public record Tally(
      long pairs, long negatives, JoinReport.Counts leader, JoinReport.Counts follower) {
    public static final Tally NONE =
        new Tally(0, 0, JoinReport.Counts.NONE, JoinReport.Counts.NONE);

    public Tally plus(Tally more) {
      return new Tally(
          pairs + more.pairs,
          negatives + more.negatives,
          leader.plus(more.leader),
          follower.plus(more.follower));
    }
  }

  public Pairing(JoinSpec spec, int partition, PairWriter writer, BlockWriter blocks) {
    this.spec = spec;
    this.partition = partition;
    this.writer = writer;
    this.blocks = blocks;
  }

  public Tally run(Keys leader, Keys follower, Partners partners, Progress progress)
      throws IOException {
    RowSet chosen = new RowSet(follower);
    double total = Math.max(1, leader.rows());
    KeyRow[] batch = KeyRow.batch();
    KeyCursor cursor = leader.open();
    for (int count = cursor.next(batch); count > 0; count = cursor.next(batch)) {
      partners.expect(batch, count);
      for (int at = 0; at < count; at++) {
        match(batch[at], partners, chosen);
      }
      writeQueued();
      rows += count;
      progress.at(rows / total, rows);
    }
    blocks.closeBlock();
    long taken = chosen.size();
    if (spec.duplicates() != JoinSpec.Duplicates.ALL) {
      partners.forEachEligible(chosen::add);
    }
    return new Tally(
        pairs,
        negatives,
        new JoinReport.Counts(rows, matched, rows - matched, 0, 0, 0, 0),
        new JoinReport.Counts(
            follower.rows(),
            taken,
            follower.rows() - chosen.size(),
            chosen.size() - taken,
            0,
            0,
            0));
  }

  private void match(KeyRow row, Partners partners, RowSet chosen) throws IOException {
    long before = pairs;
    partners.seek(row);
    for (KeyRow partner = partners.next(); partner != null; partner = partners.next()) {
      chosen.add(partner.index);
      pairs++;
      copies[queued].copyNumbers(partner);
      queue(row, copies[queued]);
    }
    if (pairs > before) {
      matched++;
    } else if (sampled(row)) {
      negatives++;
      queue(row, null);
    }
  }

  private void queue(KeyRow leader, @Nullable KeyRow follower) throws IOException {
    leaders[queued] = leader;
    followers[queued] = follower;
    if (++queued == leaders.length) {
      writeQueued();
    }
  }

  private void writeQueued() throws IOException {
    writer.prefetch(leaders, followers, queued);
    for (int at = 0; at < queued; at++) {
      writer.write(leaders[at], followers[at], blocks);
    }
    queued = 0;
  }

  /** Depends on the seed and the row's place alone, so that every attempt draws the same. */
  private boolean sampled(KeyRow row) {
    return spec.negativeRate() > 0
        && (mix(mix(mix(spec.seed()) + partition) + row.index) >>> 11) * 0x1p-53
            < spec.negativeRate();
  }

  private static long mix(long value) {
    long mixed = (value + 1) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ mixed >>> 30) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
    return mixed ^ mixed >>> 31;
  }
}
