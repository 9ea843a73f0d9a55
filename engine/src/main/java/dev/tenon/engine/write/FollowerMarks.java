package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.plan.Side;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;

/**
 * Which follower rows have been chosen, censored, eligible or filtered so far. A row's marks are
 * final once no leader row can reach it.
 */
public record FollowerMarks(RowSet chosen, RowSet censored, RowSet eligible, RowSet filtered) {
  public FollowerMarks(Keys follower) {
    this(new RowSet(follower), new RowSet(follower), new RowSet(follower), new RowSet(follower));
  }

  public List<RowSet> sets() {
    return List.of(chosen, censored, eligible, filtered);
  }

  /** Counts rows whose marks are final. */
  public Tally count(List<String> columns, Keys rows) throws IOException {
    long matched = 0;
    long hidden = 0;
    long duplicate = 0;
    long outside = 0;
    ValueStats stats = new ValueStats();
    KeySample sample = new KeySample();
    Slice tags = new Slice();
    // With every row chosen, as is common, there is nothing to look at.
    if (columns.isEmpty()
        && rows.segments().stream().allMatch(segment -> chosen.count(segment) == segment.rows())) {
      matched = rows.rows();
    } else {
      for (KeyCursor cursor = rows.open(); cursor.next(); ) {
        long index = cursor.index();
        if (chosen.contains(index)) {
          matched++;
        } else if (censored.contains(index)) {
          hidden++;
          continue;
        } else if (filtered.contains(index)) {
          outside++;
          continue;
        } else if (eligible.contains(index)) {
          duplicate++;
          continue;
        } else {
          sample.add(cursor.key());
        }
        if (!columns.isEmpty()) {
          stats.add(
              Side.FOLLOWER,
              columns,
              cursor.rows().tags(cursor.row(), tags),
              chosen.contains(index));
        }
      }
    }
    return Tally.ofFollower(
        new JoinReport.Counts(
            rows.rows(),
            matched,
            rows.rows() - matched - hidden - duplicate - outside,
            duplicate,
            0,
            0,
            hidden,
            outside),
        sample.keys(),
        stats.byColumn());
  }
}
