package dev.tenon.join.build;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Format;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeySteps;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.KeyValues;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Values;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the scanned keys of one range of the leader, beside the answers that steps have
 * given them.
 */
public final class LeaderRows {
  final KeyRow row;
  private final BuildLayout layout;
  private final BuildPlan plan;
  private final KeyCursor cursor;
  private final @Nullable Answers[] answers;
  private final Slice[] columns;
  private final Key drawn;
  private final FateCounts fates = new FateCounts();
  private BuildPlan.Fate fate = BuildPlan.Fate.KEPT;
  private boolean split;
  private long thinned;

  /** How many rows had each fate so far. The thinned are among the kept. */
  public record Counts(long kept, long outside, long censored, long thinned) {}

  /** Gives the current row's key; empty for a null. */
  interface Key {
    Slice get() throws IOException;
  }

  /** The map has, for the steps whose answers are needed, this range's part of each partition's. */
  public LeaderRows(BuildLayout layout, Keys scanned, Map<Integer, List<Segment>> found)
      throws IOException {
    this.layout = layout;
    plan = layout.plan;
    cursor = scanned.open();
    row = cursor.row;
    answers = new Answers[plan.steps().size()];
    for (Map.Entry<Integer, List<Segment>> step : found.entrySet()) {
      answers[step.getKey()] =
          new Answers(scanned.storage(), step.getValue(), layout.absent(step.getKey()));
    }
    columns =
        Stream.generate(Slice::new)
            .limit(layout.wiring.columnsOf(Wiring.LEADER).size())
            .toArray(Slice[]::new);
    drawn =
        key(
            plan.rowKey(layout.wiring).stream()
                .map(column -> new Wiring.Part(Wiring.LEADER, column))
                .toList());
  }

  boolean next() throws IOException {
    if (!cursor.next()) {
      return false;
    }
    split = false;
    fate = plan.fate(row.micros);
    fates.add(fate);
    return true;
  }

  BuildPlan.Fate fate() {
    return fate;
  }

  /** Moves on to the next row that the output has. It needs the labels' answers. */
  boolean nextWritten() throws IOException {
    JoinPlan.Negatives negatives = plan.recipe().negatives();
    while (next()) {
      if (fate == BuildPlan.Fate.KEPT) {
        if (negatives == null
            || isMarked()
            || negatives.draws(drawn.get(), row.micros, layout.shapes().get(0))) {
          return true;
        }
        thinned++;
      }
    }
    return false;
  }

  /** Of the whole range, once the rows that are left have been passed over. */
  public Counts count() throws IOException {
    while (nextWritten()) {}
    return new Counts(fates.kept, fates.outside, fates.censored, thinned);
  }

  boolean isMarked() throws IOException {
    for (int step = 0; step < answers.length; step++) {
      if (plan.steps().get(step).isLabel() && requireNonNull(answers[step]).has(row.index)) {
        return true;
      }
    }
    return false;
  }

  Slice answer(int step) throws IOException {
    return requireNonNull(answers[step]).of(row.index);
  }

  private Slice column(int number) {
    if (columns.length == 1 || row.key.length == 0) {
      return row.key;
    }
    for (int column = 0, at = 0; !split && column < columns.length; column++) {
      at = KeyParts.read(row.key, at, columns[column]);
    }
    split = true;
    return columns[number];
  }

  Key key(List<Wiring.Part> parts) {
    List<Key> values = parts.stream().map(this::rewritten).toList();
    Bytes whole = new Bytes();
    return values.size() == 1
        ? values.get(0)
        : () -> {
          whole.clear();
          for (Key part : values) {
            Slice value = part.get();
            if (value.length == 0) {
              return value;
            }
            KeyParts.append(value, whole);
          }
          return whole;
        };
  }

  private Key rewritten(Wiring.Part part) {
    Key value = part(part);
    KeySteps steps = new KeySteps(part.keyAs());
    Slice none = new Slice();
    return part.keyAs().isEmpty()
        ? value
        : () -> requireNonNullElse(steps.apply(value.get()), none);
  }

  private Key part(Wiring.Part part) {
    if (part.step() == Wiring.LEADER) {
      int number = layout.wiring.columnsOf(Wiring.LEADER).indexOf(part.column());
      return () -> column(number);
    }
    Shape shape = new Shape(Format.PARQUET, layout.added(part.step()));
    RowFormat.ValueReader reader = BuildLayout.PACKED.valueReader(shape);
    Reading reading = layout.reading(part.step() + 1);
    int place = shape.names().indexOf(part.column());
    Bytes text = new Bytes();
    KeyValues values = new KeyValues(reading.spec());
    return () -> {
      Object value = place < 0 ? null : reader.read(answer(part.step())).get(place);
      Slice key = values.of(reading.isNull(value) ? null : value, text);
      if (key == null) {
        throw badInput(
            "'%s' has '%.60s', which cannot be a later step's key.",
            part.column(), Values.text(value));
      }
      return key;
    };
  }
}
