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

/** Goes through a partition's leader rows in order, writes what each yields, and counts. */
public final class Pairing {
  private final JoinSpec spec;
  private final int partition;
  private final PairWriter writer;
  private final BlockWriter blocks;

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
    long rows = 0;
    long matched = 0;
    long pairs = 0;
    long negatives = 0;
    for (KeyCursor cursor = leader.open(); cursor.next(); ) {
      KeyRow row = cursor.row;
      long before = pairs;
      partners.seek(row);
      for (KeyRow partner = partners.next(); partner != null; partner = partners.next()) {
        chosen.add(partner.index);
        pairs++;
        if (writer.write(row, partner, blocks)) {
          progress.at(rows / total, rows);
        }
      }
      if (pairs > before) {
        matched++;
      } else if (sampled(row)) {
        negatives++;
        writer.write(row, null, blocks);
      }
      if (++rows % Progress.EVERY == 0) {
        progress.at(rows / total, rows);
      }
    }
    blocks.closeBlock();
    progress.at(1, rows);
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
