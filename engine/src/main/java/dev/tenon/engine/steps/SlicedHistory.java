package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import dev.tenon.storage.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts a history's results together from the states that the slices of one key have given. */
final class SlicedHistory {
  private final List<Step.Measure> measures;
  private final List<Totals<?>> totals = new ArrayList<>();

  /** One statistic's states. */
  private static final class Totals<S> {
    private final Statistic<S> statistic;
    private final S none;

    /** Node n joins the nodes 2n and 2n + 1, and the second half are whole slices. */
    private final List<S> tree;

    /** By slice, the states of the leader row in hand. */
    private final Map<Integer, S> parts = new HashMap<>();

    Totals(Statistic<S> statistic, List<DataInput> slices) throws IOException {
      this.statistic = statistic;
      none = statistic.of(0, 0);
      tree = new ArrayList<>(Collections.nCopies(slices.size(), none));
      for (DataInput slice : slices) {
        tree.add(statistic.restore(slice));
      }
      for (int node = slices.size() - 1; node > 0; node--) {
        tree.set(node, statistic.plus(tree.get(2 * node), tree.get(2 * node + 1)));
      }
    }

    void take(int slice, DataInput states) throws IOException {
      parts.put(slice, statistic.restore(states));
    }

    @Nullable Object finish(int first, int last, int row) {
      S left = first > last ? none : requireNonNull(parts.get(first));
      S right = first >= last ? none : requireNonNull(parts.get(last));
      int slices = tree.size() / 2;
      for (int low = first + 1 + slices, high = last + slices;
          low < high;
          low = (low + 1) / 2, high /= 2) {
        left = low % 2 == 1 ? statistic.plus(left, tree.get(low)) : left;
        right = high % 2 == 1 ? statistic.plus(tree.get(high - 1), right) : right;
      }
      parts.clear();
      return statistic.checked(statistic.plus(left, right), row);
    }
  }

  /** The list has each slice's {@link HistoryFinder#whole}. */
  SlicedHistory(StepMatcher matcher, List<Slice> wholes) throws IOException {
    measures = matcher.step().measures();
    List<DataInput> slices = wholes.stream().map(SlicedHistory::input).toList();
    // These statistics only join states, so they need no rows.
    Index empty =
        Tables.whole(
            new Keys(matcher.staging().storage(), List.of()),
            Tables.of(matcher.layout(), matcher.number()),
            false);
    for (Statistic<?> statistic :
        new HistoryFinder(matcher.layout(), matcher.number(), empty).statistics) {
      totals.add(new Totals<>(statistic, slices));
    }
  }

  private static DataInput input(Slice bytes) {
    return new DataInputStream(new ByteArrayInputStream(bytes.array, bytes.offset, bytes.length));
  }

  /** Takes what one slice has given the leader row in hand. */
  void take(int slice, Slice states) throws IOException {
    DataInput in = input(states);
    for (Totals<?> one : totals) {
      one.take(slice, in);
    }
  }

  /** Returns the results of that row, and makes ready for the next. */
  List<@Nullable Object> finish(StepVisits edges, Keyed probes, int row) {
    int last = edges.last(probes, row);
    List<@Nullable Object> results = new ArrayList<>();
    for (int at = 0; at < totals.size(); at++) {
      results.add(
          totals.get(at).finish(edges.first(probes, row, measures.get(at).window()), last, row));
    }
    return results;
  }
}
