package dev.tenon.engine.steps;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Where each step's key comes from. A step that is keyed on another's column is matched in a later
 * wave.
 *
 * @param keys by step
 */
public record Wiring(List<List<Part>> keys) {
  public static final int LEADER = -1;

  /** A column of the leader, or one that a step adds, and how its values are rewritten. */
  public record Part(int step, String column, List<String> keyAs) {
    public Part(int step, String column) {
      this(step, column, List.of());
    }

    public Part rewritten(List<String> steps) {
      return new Part(step, column, steps);
    }
  }

  /** As if the leader had all key columns. */
  public static Wiring direct(List<Step> steps) {
    return new Wiring(
        steps.stream()
            .map(step -> step.leaderKey().stream().map(column -> new Part(LEADER, column)).toList())
            .toList());
  }

  /** The columns of the leader, or of a step, that keys are made of. */
  public List<String> columnsOf(int step) {
    return keys.stream()
        .flatMap(List::stream)
        .filter(part -> part.step == step)
        .map(Part::column)
        .distinct()
        .toList();
  }

  public int wave(int step) {
    return keys.get(step).stream()
        .mapToInt(Part::step)
        .distinct()
        .map(from -> from == LEADER ? 0 : wave(from) + 1)
        .max()
        .orElse(0);
  }

  public List<Integer> stepsOf(int wave) {
    return IntStream.range(0, keys.size()).filter(step -> wave(step) == wave).boxed().toList();
  }

  /** If so, rows that only compete for a credit need the other steps' answers too. */
  public boolean chainsLabel(List<Step> steps) {
    return IntStream.range(0, steps.size())
        .anyMatch(step -> steps.get(step).isLabel() && wave(step) > 0);
  }
}
