package dev.tenon.engine.steps;

import dev.tenon.api.Span;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Projection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a build's output knows of itself. */
record BuildLineage(BuildLayout layout) {
  Lineage lineage() {
    BuildPlan plan = layout.plan;
    Lineage all = layout.chosen(0).lineage(plan.table(0).path());
    List<String> marks = plan.steps().stream().filter(Step::isLabel).map(Step::mark).toList();
    List<String> bookkeeping = new ArrayList<>(layout.keyColumns(0));
    bookkeeping.addAll(layout.spelled(0, Stream.ofNullable(plan.table(0).time())));
    bookkeeping.addAll(marks);
    if (plan.daily()) {
      bookkeeping.add(BlockFolder.DAY_COLUMN);
    }
    for (int step = 0; step < plan.steps().size(); step++) {
      all = all.plus(ofStep(step, all));
      if (plan.steps().get(step).isLabel()) {
        Span window = plan.steps().get(step).window().after();
        all = all.withLabelWindow(window.months() == 0 ? window.usualMicros() : window.longest());
      }
    }
    JoinPlan.Negatives negatives = plan.recipe().negatives();
    all =
        all.plus(
            new Lineage(
                Map.of(),
                List.of(),
                bookkeeping,
                marks,
                negatives == null
                    ? List.of()
                    : List.of(new Lineage.Sampling(negatives.rate(), marks, null))));
    return negatives == null ? all : all.weighedIn(plan.recipe().weight());
  }

  private Lineage ofStep(int number, Lineage before) {
    Step step = layout.plan.steps().get(number);
    List<String> names = layout.added(number).stream().map(Column::name).toList();
    Projection taken = layout.taken(number + 1);
    boolean history = step.kind() == Step.Kind.HISTORY;
    Map<String, String> known = history ? Map.of() : taken.lineage(step.table().path()).origins();
    boolean whole =
        step.isLabel()
            || layout.wiring.keys().get(number).stream()
                .anyMatch(
                    part ->
                        part.step() == Wiring.LEADER
                            ? tellsOutcome(0, part.column())
                            : before.labelled().contains(part.column()));
    // The outcome of an earlier row is known only after its window, so only a delay that long makes
    // it safe.
    Span delay = step.window().delay();
    boolean settled =
        layout
            .shapes()
            .get(number + 1)
            .lineage()
            .settledAfter(delay.months() == 0 ? delay.usualMicros() : delay.shortest());
    IntPredicate inherited =
        at -> {
          String source =
              history ? step.measures().get(at).source() : taken.picks().get(at).source();
          return !settled && source != null && tellsOutcome(number + 1, source);
        };
    return new Lineage(
        names.stream()
            .distinct()
            .collect(
                Collectors.toMap(
                    name -> name, name -> known.getOrDefault(name, step.table().path()))),
        IntStream.range(0, names.size())
            .filter(at -> whole || inherited.test(at))
            .mapToObj(names::get)
            .toList(),
        Stream.ofNullable(step.table().time())
            .map(time -> step.prefix() + time)
            .filter(names::contains)
            .toList(),
        List.of(),
        List.of());
  }

  /** Of an input's column, be it kept or not. */
  private boolean tellsOutcome(int input, String column) {
    Lineage known = layout.shapes().get(input).lineage();
    String name = layout.spelled(input, Stream.of(column)).get(0);
    return Projection.rootOf(known.labelled(), name) >= 0 || known.marks().contains(name);
  }
}
