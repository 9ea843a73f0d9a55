package dev.tenon.tracker.ledger;

import dev.tenon.api.ClusterView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tracker's port: durable, versioned entries, beside heartbeats and signals that may be lost.
 * Any call may throw {@code UNAVAILABLE}; a write that throws may have been made.
 */
public interface Entries extends Signals {
  /** Versions count from 1. */
  record Entry(long version, String json) {}

  interface Sink {
    void accept(String key, Entry entry) throws IOException;
  }

  /** While the masters change, it can for a moment be older than the latest write. */
  @Nullable Entry get(String key);

  /** As the store has it now, which costs a query. */
  default @Nullable Entry getLatest(String key) {
    return get(key);
  }

  /** Those of the entries that exist, read in one query. */
  Map<String, Entry> getAll(List<String> keys);

  /** All entries as they were at one moment. */
  void snapshot(Sink sink) throws IOException;

  /**
   * Stores the next version, if the entry is still the one given. True means that it is durable.
   */
  default boolean replace(String key, @Nullable Entry old, String json) {
    return replace(key, old, json, Map.of());
  }

  /**
   * The same, if other entries also still have these versions. The check and the write are one
   * step.
   */
  boolean replace(String key, @Nullable Entry old, String json, Map<String, Long> unchanged);

  /** Stores those of the entries that do not exist, all in one write. */
  void createAll(Map<String, String> entries);

  void delete(String key);

  /** Keys with a prefix, in or against byte order, that come after a key in that order. */
  List<String> keys(String prefix, @Nullable String after, int limit, boolean descending);

  /** The store's clock, in epoch milliseconds: the only one that the tracker reads. */
  long now();

  /** Sets or, with null, removes a worker's latest heartbeat. */
  void putHeartbeat(String session, @Nullable String json);

  Map<String, String> heartbeats();

  void signal(String name);

  /**
   * Notices a store that has lost writes, and forgets what was read from it. Every master calls it
   * often.
   */
  default void refresh() {}

  /** Whether this master should do the periodic work. Two that both think so do no harm. */
  boolean leads();

  ClusterView cluster();
}
