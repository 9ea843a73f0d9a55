package dev.tenon.jobs.output;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Keeps a function's latest few results, since every task of a job asks for the same ones. */
public final class Recent<K, V> {
  private static final int KEPT = 8;

  private final Function<K, V> function;
  private final Map<K, V> results = new ConcurrentHashMap<>();

  /** The function must depend on nothing but its argument. */
  public Recent(Function<K, V> function) {
    this.function = function;
  }

  public V of(K argument) {
    V result = results.get(argument);
    if (result == null) {
      result = function.apply(argument);
      if (results.size() >= KEPT) {
        results.clear();
      }
      results.put(argument, result);
    }
    return result;
  }
}
