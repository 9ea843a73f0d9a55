package dev.tenon.engine.plan;

import dev.tenon.engine.keys.KeySteps;
import dev.tenon.formats.rows.Exclusions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The exclusions of a join or a build.
 *
 * @param keyAs by column in lower case, each series of steps that the job puts it through
 */
public record KeyExclusions(@Nullable String sharedList, Map<String, Set<List<String>>> keyAs)
    implements Exclusions {
  public static final KeyExclusions NONE = new KeyExclusions(null, Map.of());

  /** With the steps, as typed, of one more key. */
  public KeyExclusions plus(List<String> columns, List<String> typed) {
    Map<String, Set<List<String>>> all = new TreeMap<>();
    keyAs.forEach((column, series) -> all.put(column, new LinkedHashSet<>(series)));
    for (String column : columns) {
      List<String> steps = KeySteps.ofColumn(typed, column);
      if (!steps.isEmpty()) {
        all.computeIfAbsent(column.toLowerCase(Locale.ROOT), any -> new LinkedHashSet<>())
            .add(steps);
      }
    }
    return new KeyExclusions(sharedList, all);
  }

  @Override
  public List<Rewrite> rewrites(String column) {
    return keyAs.getOrDefault(column.toLowerCase(Locale.ROOT), Set.of()).stream()
        .<Rewrite>map(steps -> new KeySteps(steps)::apply)
        .toList();
  }
}
