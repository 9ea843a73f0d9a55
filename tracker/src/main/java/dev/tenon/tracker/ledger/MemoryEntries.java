package dev.tenon.tracker.ledger;

import dev.tenon.api.ClusterView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The port inside one process: nothing is stored, and no port is opened. */
public final class MemoryEntries implements Entries {
  private final NavigableMap<String, Entry> entries = new ConcurrentSkipListMap<>();
  private final Map<String, String> heartbeats = new ConcurrentHashMap<>();
  private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
  private final LongSupplier clock;

  public MemoryEntries(LongSupplier clock) {
    this.clock = clock;
  }

  @Override
  public @Nullable Entry get(String key) {
    return entries.get(key);
  }

  @Override
  public synchronized Map<String, Entry> getAll(List<String> keys) {
    return keys.stream()
        .filter(entries::containsKey)
        .collect(Collectors.toMap(key -> key, entries::get));
  }

  @Override
  public synchronized boolean replace(
      String key, @Nullable Entry old, String json, Map<String, Long> unchanged) {
    for (Map.Entry<String, Long> wanted : unchanged.entrySet()) {
      Entry other = entries.get(wanted.getKey());
      if (other == null || other.version() != wanted.getValue()) {
        return false;
      }
    }
    return old == null
        ? entries.putIfAbsent(key, new Entry(1, json)) == null
        : entries.replace(key, old, new Entry(old.version() + 1, json));
  }

  @Override
  public void createAll(Map<String, String> created) {
    created.forEach((key, json) -> replace(key, null, json));
  }

  @Override
  public synchronized void delete(String key) {
    entries.remove(key);
  }

  @Override
  public List<String> keys(String prefix, @Nullable String after, int limit, boolean descending) {
    NavigableMap<String, Entry> range = entries.subMap(prefix, true, prefix + '~', true);
    return (descending ? range.descendingKeySet() : range.navigableKeySet())
        .stream()
            .dropWhile(key -> after != null && key.compareTo(after) * (descending ? -1 : 1) <= 0)
            .limit(limit)
            .toList();
  }

  @Override
  public long now() {
    return clock.getAsLong();
  }

  @Override
  public void putHeartbeat(String session, @Nullable String json) {
    heartbeats.compute(session, (key, old) -> json);
  }

  @Override
  public Map<String, String> heartbeats() {
    return Map.copyOf(heartbeats);
  }

  @Override
  public void signal(String name) {
    listeners.forEach(listener -> listener.accept(name));
  }

  @Override
  public Runnable listen(Consumer<String> listener) {
    listeners.add(listener);
    return () -> listeners.remove(listener);
  }

  @Override
  public boolean leads() {
    return true;
  }

  @Override
  public ClusterView cluster() {
    return new ClusterView("in-process", List.of(), 0, "memory", null, List.of(), false);
  }

  @Override
  public void snapshot(Sink sink) throws IOException {
    Map<String, Entry> copy;
    synchronized (this) {
      copy = new TreeMap<>(entries);
    }
    for (Map.Entry<String, Entry> entry : copy.entrySet()) {
      sink.accept(entry.getKey(), entry.getValue());
    }
  }
}
