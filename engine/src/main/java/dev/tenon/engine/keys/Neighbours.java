package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For each of some {@link TimeSlices}, the nearest leader rows outside it: the first after it, and
 * the last two before it, since the last may be the very row that is looking for one.
 */
public final class Neighbours {
  private static final int BEFORE = 2;

  /** By a leader row's position, the slices that it is a neighbour of. */
  private final Map<Long, BitSet> slices = new HashMap<>();

  /** Gives the slice that a leader row belongs to, or their count if it follows them all. */
  public interface Home {
    int of(Keyed leaders, int row);
  }

  public Neighbours(int count, Keys leaders, Home home, Splitter splitter) throws IOException {
    List<TreeSet<Mark>> latest = Stream.generate(TreeSet<Mark>::new).limit(count + 1L).toList();
    @Nullable Mark[] earliest = new Mark[count + 1];
    long[] position = {0};
    splitter.each(
        leaders,
        batch -> {
          for (int row = 0; row < batch.size; row++) {
            Mark mark = Mark.of(batch, row, position[0]++);
            int own = home.of(batch, row);
            keepLatest(latest.get(own), mark);
            earliest[own] = earlier(earliest[own], mark);
          }
        });
    TreeSet<Mark> before = new TreeSet<>();
    Mark after = null;
    for (int slice = 1; slice <= count; slice++) {
      latest.get(slice - 1).forEach(mark -> keepLatest(before, mark));
      for (Mark mark : before) {
        add(mark, slice);
      }
      Mark next = earliest[count + 1 - slice];
      after = next == null ? after : earlier(after, next);
      if (after != null) {
        add(after, count - slice);
      }
    }
  }

  private static Mark earlier(@Nullable Mark one, Mark other) {
    return one != null && one.compareTo(other) < 0 ? one : other;
  }

  private static void keepLatest(NavigableSet<Mark> latest, Mark mark) {
    latest.add(mark);
    if (latest.size() > BEFORE) {
      latest.pollFirst();
    }
  }

  private void add(Mark mark, int slice) {
    slices.computeIfAbsent(mark.position(), any -> new BitSet()).set(slice);
  }

  /** Adds the slices that a leader row is a neighbour of. */
  public void addTo(BitSet visited, long position) {
    BitSet own = slices.get(position);
    if (own != null) {
      visited.or(own);
    }
  }
}
