package dev.tenon.tracker.ledger;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.state.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs transitions: reads an entry, applies the function, and stores the result if nobody was
 * faster.
 */
public final class Ledger {
  private static final int PARSED_ENTRIES = 1024;
  private static final int MAX_RACES = 200;

  public final Entries entries;

  /** Spares this master's own threads from racing each other. Safety does not rest on it. */
  private final Object[] locks;

  private final Map<String, Parsed> parsed;
  private final Supplier<Map<String, Long>> fence;

  private record Parsed(String json, Object value) {}

  public Ledger(Entries entries) {
    this.entries = entries;
    locks = Stream.generate(Object::new).limit(256).toArray();
    parsed =
        new LinkedHashMap<>(16, 0.75f, true) {
          @Override
          protected boolean removeEldestEntry(Map.Entry<String, Parsed> eldest) {
            return size() > PARSED_ENTRIES;
          }
        };
    fence = Map::of;
  }

  private Ledger(Ledger shared, Supplier<Map<String, Long>> fence) {
    entries = shared.entries;
    locks = shared.locks;
    parsed = shared.parsed;
    this.fence = fence;
  }

  /**
   * The same ledger for a writer that may lose its right. The fence throws if it has, and else
   * gives the versions of the entries that say so. A transition is stored only while they stand.
   */
  public Ledger fencedBy(Supplier<Map<String, Long>> fence) {
    return new Ledger(this, fence);
  }

  /** 0 for an entry that is absent. */
  public long version(String key) {
    Entries.Entry entry = entries.get(key);
    return entry == null ? 0 : entry.version();
  }

  public <S> Optional<S> find(String key, Class<S> type) {
    return Optional.ofNullable(entries.get(key)).map(entry -> parse(key, entry, type));
  }

  /** One entry of each of several jobs, by job. A job that lacks it is left out. */
  public <S> Map<Long, S> findAll(List<Long> jobs, LongFunction<String> keyOfJob, Class<S> type) {
    Map<String, Entries.Entry> found = entries.getAll(jobs.stream().map(keyOfJob::apply).toList());
    Map<Long, S> all = new HashMap<>();
    for (long job : jobs) {
      String key = keyOfJob.apply(job);
      Entries.Entry entry = found.get(key);
      if (entry != null) {
        all.put(job, parse(key, entry, type));
      }
    }
    return all;
  }

  /** An absent entry is in the initial state. The transition may run more than once. */
  public <S, R> R apply(
      String key, Class<S> type, Supplier<S> initial, Function<S, Change<S, R>> transition) {
    synchronized (locks[Math.floorMod(key.hashCode(), locks.length)]) {
      for (int race = 0; race < MAX_RACES; race++) {
        Map<String, Long> unchanged = fence.get();
        Entries.Entry old = entries.get(key);
        S state = old == null ? initial.get() : parse(key, old, type);
        Change<S, R> change = transition.apply(state);
        if (change.state() == state) {
          return change.reply();
        }
        String json = Json.of(change.state()).toString();
        if (entries.replace(key, old, json, unchanged)) {
          remember(key, new Parsed(json, change.state()));
          return change.reply();
        }
      }
    }
    throw new TenonException(
        ErrorCode.UNAVAILABLE, "Too many writers are changing " + key + "; try again.");
  }

  public <S> S update(String key, Class<S> type, Supplier<S> initial, UnaryOperator<S> transition) {
    return apply(key, type, initial, state -> Change.to(transition.apply(state)));
  }

  public List<String> keys(String prefix) {
    List<String> all = new ArrayList<>();
    for (int read = Page.MAX_ITEMS; read == Page.MAX_ITEMS; ) {
      List<String> page =
          entries.keys(
              prefix, all.isEmpty() ? null : all.get(all.size() - 1), Page.MAX_ITEMS, false);
      all.addAll(page);
      read = page.size();
    }
    return all;
  }

  /** A page of the job numbers under a prefix, newest first. */
  public Page<Long> newest(String prefix, @Nullable String after, int limit) {
    List<String> keys =
        entries.keys(
            prefix,
            after == null ? null : prefix + Key.padded(Page.number(after, 0), 12),
            Page.limit(limit) + 1,
            true);
    return Page.of(
        keys.stream().map(key -> Long.valueOf(key.substring(prefix.length()))).toList(),
        limit,
        id -> id);
  }

  /** A page of the names under a prefix. */
  public Page<String> names(String prefix, @Nullable String after, int limit) {
    List<String> keys =
        entries.keys(
            prefix,
            after == null ? null : prefix + Limits.name("name", after),
            Page.limit(limit) + 1,
            false);
    return Page.of(
        keys.stream().map(key -> key.substring(prefix.length())).toList(), limit, name -> name);
  }

  public void deleteAll(String prefix) {
    keys(prefix).forEach(entries::delete);
  }

  public <S> S parse(String key, Entries.Entry entry, Class<S> type) {
    Parsed known;
    synchronized (parsed) {
      known = parsed.get(key);
    }
    if (known == null || !known.json().equals(entry.json())) {
      known = new Parsed(entry.json(), read(key, entry, type));
      remember(key, known);
    }
    return type.cast(known.value());
  }

  private static <S> S read(String key, Entries.Entry entry, Class<S> type) {
    try {
      return requireNonNull(Json.parse(entry.json(), type), "It is null.");
    } catch (RuntimeException e) {
      throw new TenonException(
          ErrorCode.FAILED, "The tracker's entry " + key + " cannot be read. " + e.getMessage(), e);
    }
  }

  private void remember(String key, Parsed value) {
    synchronized (parsed) {
      parsed.put(key, value);
    }
  }
}
