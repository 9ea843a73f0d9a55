package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.map.MapStore;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.sql.SqlStore;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes the map's entries to the database before Hazelcast accepts them. A value is a version and
 * JSON.
 */
final class WriteThrough implements MapStore<String, byte[]> {
  /** The message of the exception by which a stale write is refused. */
  static final String STALE = "The store holds a newer version.";

  private final SqlStore store;
  private final boolean ours;

  /** A map that is named after another store must not reach this one. */
  WriteThrough(SqlStore store, boolean ours) {
    this.store = store;
    this.ours = ours;
  }

  static byte[] encode(Entries.Entry entry) {
    byte[] json = entry.json().getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + json.length).putLong(entry.version()).put(json).array();
  }

  static Entries.Entry decode(byte[] value) {
    return new Entries.Entry(
        ByteBuffer.wrap(value).getLong(),
        new String(value, Long.BYTES, value.length - Long.BYTES, UTF_8));
  }

  @Override
  public void store(String key, byte[] value) {
    if (!call(() -> store.store(key, decode(value)))) {
      throw new HazelcastException(STALE);
    }
  }

  @Override
  public byte @Nullable [] load(String key) {
    return call(() -> Optional.ofNullable(store.load(key))).map(WriteThrough::encode).orElse(null);
  }

  @Override
  public void delete(String key) {
    call(
        () -> {
          store.delete(key);
          return true;
        });
  }

  /** Turns errors into a kind that may cross to the master that asked. */
  private <T> T call(Supplier<T> work) {
    if (!ours) {
      throw new HazelcastException(
          "A master with another store, " + store.name() + ", is in the cluster.");
    }
    try {
      return work.get();
    } catch (TenonException e) {
      throw new HazelcastException(e.getMessage());
    }
  }

  @Override
  public void storeAll(Map<String, byte[]> entries) {
    entries.forEach(this::store);
  }

  @Override
  public void deleteAll(Collection<String> keys) {
    keys.forEach(this::delete);
  }

  /** Entries are loaded one by one, when they are asked for. */
  @Override
  public Map<String, byte[]> loadAll(Collection<String> keys) {
    return Map.of();
  }

  @Override
  public @Nullable Iterable<String> loadAllKeys() {
    return null;
  }
}
