package dev.tenon.tracker.cluster;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.config.MaxSizePolicy;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.MapStoreFactory;
import com.hazelcast.spi.merge.DiscardMergePolicy;
import com.hazelcast.topic.ITopic;
import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tracker's port on Hazelcast maps. The database is the truth and the map is its cache: entries
 * change only by {@code putIfAbsent} and {@code replace}, and are dropped whenever they may be
 * stale.
 */
final class MapEntries implements Entries {
  private static final Logger LOG = LoggerFactory.getLogger(MapEntries.class);
  private static final String ENTRIES = "tenon.entries.";
  private static final String HEARTBEATS = "tenon.heartbeats";
  private static final String SIGNALS = "tenon.signals";
  private static final int CACHED_ENTRIES = 10_000;
  private static final long REFRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final HazelcastInstance member;
  private final SqlStore store;
  private final Quorum quorum;
  private volatile List<UUID> knownMasters = List.of();
  private volatile long refreshedAt = System.nanoTime();

  MapEntries(HazelcastInstance member, SqlStore store, Quorum quorum) {
    this.member = member;
    this.store = store;
    this.quorum = quorum;
  }

  static void configure(Config config, SqlStore store) {
    MergePolicyConfig discard =
        new MergePolicyConfig().setPolicy(DiscardMergePolicy.class.getName());
    MapStoreFactory<String, byte[]> stores =
        (map, properties) -> new WriteThrough(store, map.equals(ENTRIES + store.id()));
    MapConfig entries =
        new MapConfig(ENTRIES + "*")
            // A backup may have missed a write when it takes over. With none, the new owner asks
            // the database. Nothing queries this map.
            .setBackupCount(0)
            .setMergePolicyConfig(discard)
            .setStatisticsEnabled(false)
            .setMapStoreConfig(
                new MapStoreConfig().setEnabled(true).setFactoryImplementation(stores));
    entries
        .getEvictionConfig()
        .setEvictionPolicy(EvictionPolicy.LRU)
        .setMaxSizePolicy(MaxSizePolicy.PER_NODE)
        .setSize(CACHED_ENTRIES);
    config
        .addMapConfig(entries)
        .addMapConfig(new MapConfig(HEARTBEATS).setBackupCount(1).setMergePolicyConfig(discard));
  }

  /**
   * Refuses without a majority. When the masters have changed, a write may have missed the map, so
   * it is emptied. It is also emptied when another database server answers.
   */
  private IMap<String, byte[]> map() {
    List<UUID> masters = quorum.serving().stream().map(Member::getUuid).toList();
    IMap<String, byte[]> map = member.getMap(ENTRIES + store.id());
    if (!masters.equals(knownMasters)) {
      map.evictAll();
      knownMasters = masters;
    }
    store.onNewServer(map::evictAll);
    return map;
  }

  @Override
  public @Nullable Entry get(String key) {
    return guard(() -> Optional.ofNullable(map().get(key))).map(WriteThrough::decode).orElse(null);
  }

  @Override
  public @Nullable Entry getLatest(String key) {
    Entry cached = get(key);
    Entry stored = store.load(key);
    if (!Objects.equals(cached, stored)) {
      guard(() -> map().evict(key));
    }
    return stored;
  }

  /** From the database, since the map would ask it once for each key that it lacks. */
  @Override
  public Map<String, Entry> getAll(List<String> keys) {
    guard(this::map);
    return store.loadAll(keys);
  }

  @Override
  public boolean replace(
      String key, @Nullable Entry old, String json, Map<String, Long> unchanged) {
    Entry entry = new Entry(old == null ? 1 : old.version() + 1, json);
    if (!unchanged.isEmpty()) {
      return guard(() -> replaceInStore(key, entry, unchanged));
    }
    byte[] next = WriteThrough.encode(entry);
    return guard(
        () -> {
          IMap<String, byte[]> map = map();
          try {
            return old == null
                ? map.putIfAbsent(key, next) == null
                : map.replace(key, WriteThrough.encode(old), next);
          } catch (HazelcastException e) {
            // Either the database is ahead, or nobody knows whether it is.
            map.evict(key);
            if (WriteThrough.STALE.equals(e.getMessage())) {
              return false;
            }
            throw e;
          }
        });
  }

  /**
   * Only the database can check several entries in one step, so the map is left to load the result.
   */
  private boolean replaceInStore(String key, Entry entry, Map<String, Long> unchanged) {
    IMap<String, byte[]> map = map();
    try {
      if (store.store(key, entry, unchanged)) {
        return true;
      }
      unchanged.keySet().forEach(map::evict);
      return false;
    } finally {
      map.evict(key);
    }
  }

  @Override
  public void refresh() {
    if (System.nanoTime() - refreshedAt > REFRESH_NANOS) {
      store.checkServer();
      guard(this::map);
      refreshedAt = System.nanoTime();
    }
  }

  /** Straight to the database: the map does not remember that a key is absent. */
  @Override
  public void createAll(Map<String, String> entries) {
    guard(this::map);
    store.createAll(entries);
  }

  @Override
  public void delete(String key) {
    guard(
        () -> {
          map().delete(key);
          return true;
        });
  }

  /** From the database, since the map holds only what was used lately. */
  @Override
  public List<String> keys(String prefix, @Nullable String after, int limit, boolean descending) {
    guard(this::map);
    return store.keys(prefix, after, limit, descending);
  }

  @Override
  public long now() {
    return store.now();
  }

  @Override
  public void putHeartbeat(String session, @Nullable String json) {
    guard(
        () -> {
          if (json == null) {
            heartbeatMap().delete(session);
          } else {
            heartbeatMap().set(session, json);
          }
          return true;
        });
  }

  @Override
  public Map<String, String> heartbeats() {
    return guard(
        () ->
            heartbeatMap().entrySet().stream()
                .collect(
                    Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, other) -> one)));
  }

  private IMap<String, String> heartbeatMap() {
    quorum.serving();
    return member.getMap(HEARTBEATS);
  }

  @Override
  public void signal(String name) {
    try {
      member.getTopic(SIGNALS).publishAsync(name);
    } catch (RuntimeException e) {
      LOG.debug("The signal {} is lost; its listeners will catch up by themselves.", name, e);
    }
  }

  @Override
  public Runnable listen(Consumer<String> listener) {
    return listen(member, listener);
  }

  static Runnable listen(HazelcastInstance node, Consumer<String> listener) {
    ITopic<String> topic = node.getTopic(SIGNALS);
    UUID registration =
        guard(
            () -> topic.addMessageListener(message -> listener.accept(message.getMessageObject())));
    return () -> {
      try {
        topic.removeMessageListener(registration);
      } catch (RuntimeException e) {
        LOG.debug("A listener outlived its node.", e);
      }
    };
  }

  @Override
  public boolean leads() {
    return guard(quorum::leads);
  }

  @Override
  public ClusterView cluster() {
    return guard(quorum::view);
  }

  private static <T> T guard(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw unavailable(e);
    }
  }

  static TenonException unavailable(Exception error) {
    if (error instanceof TenonException coded) {
      return coded;
    }
    Throwable cause =
        error instanceof ExecutionException ? requireNonNullElse(error.getCause(), error) : error;
    return new TenonException(
        ErrorCode.UNAVAILABLE,
        cause.getClass() == HazelcastException.class
            ? String.valueOf(cause.getMessage())
            : "The cluster does not answer for now ("
                + cause.getClass().getSimpleName()
                + "); try again.",
        cause);
  }

  @Override
  public void snapshot(Sink sink) throws IOException {
    quorum.serving();
    store.snapshot(sink);
  }
}
