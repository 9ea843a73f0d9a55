package dev.tenon.tracker.sql;

import dev.tenon.tracker.ledger.Entries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whoever gets the turn commits every write that is waiting, so that they share one flush. */
final class GroupCommit {
  private final Connections pool;
  private final boolean postgres;
  private final Queue<Write> waiting = new ConcurrentLinkedQueue<>();

  /** The outcome is guarded by the turn. */
  static final class Write {
    private final String key;
    private final Entries.@Nullable Entry entry;
    private final Map<String, Long> unchanged;
    private boolean settled;
    private boolean applied;
    private @Nullable SQLException error;

    /** No entry means to delete. The other entries must have these versions. */
    Write(String key, Entries.@Nullable Entry entry, Map<String, Long> unchanged) {
      this.unchanged = unchanged;
      this.key = key;
      this.entry = entry;
    }
  }

  GroupCommit(Connections pool, boolean postgres) {
    this.postgres = postgres;
    this.pool = pool;
  }

  /** Says whether every write found the version that it replaces. */
  boolean commit(List<Write> writes) throws SQLException {
    waiting.addAll(writes);
    synchronized (this) {
      if (!writes.stream().allMatch(write -> write.settled)) {
        commitWaiting();
      }
      for (Write write : writes) {
        if (write.error != null) {
          throw write.error;
        }
      }
      return writes.stream().allMatch(write -> write.applied);
    }
  }

  private void commitWaiting() {
    List<Write> group = new ArrayList<>();
    for (Write write = waiting.poll(); write != null; write = waiting.poll()) {
      group.add(write);
    }
    // One order for all masters, so that their transactions cannot deadlock.
    group.sort(Comparator.comparing(write -> write.key));
    try (Connection connection = pool.forWriting()) {
      boolean locks = postgres && group.stream().anyMatch(write -> !write.unchanged.isEmpty());
      connection.setAutoCommit(group.size() == 1 && !locks);
      if (locks) {
        lock(connection, group);
      }
      for (Write write : group) {
        write.applied = execute(connection, write) == 1;
      }
      if (!connection.getAutoCommit()) {
        connection.commit();
      }
      group.stream()
          .filter(write -> write.applied)
          .forEach(write -> pool.wrote(write.key, write.entry));
    } catch (SQLException | RuntimeException e) {
      SQLException error = e instanceof SQLException known ? known : new SQLException(e);
      group.forEach(write -> write.error = error);
    }
    group.forEach(write -> write.settled = true);
  }

  /**
   * Or another master could change an entry between our check of its version and our commit. SQLite
   * has one writer at a time.
   */
  private static void lock(Connection connection, List<Write> group) throws SQLException {
    Object[] names =
        group.stream()
            .flatMap(
                write -> Stream.concat(Stream.of(write.key), write.unchanged.keySet().stream()))
            .toArray();
    try (PreparedStatement statement =
        connection.prepareStatement(
            "SELECT 1 FROM tenon_entries WHERE name = ANY (?) ORDER BY name FOR UPDATE")) {
      statement.setArray(1, connection.createArrayOf("text", names));
      statement.execute();
    }
  }

  private static int execute(Connection connection, Write write) throws SQLException {
    Entries.Entry entry = write.entry;
    if (entry == null) {
      return execute(connection, "DELETE FROM tenon_entries WHERE name = ?", write.key);
    }
    boolean first = entry.version() == 1;
    String others =
        " AND EXISTS (SELECT 1 FROM tenon_entries other WHERE other.name = ? AND other.version = ?)"
            .repeat(write.unchanged.size());
    return execute(
        connection,
        first
            ? "INSERT INTO tenon_entries SELECT ?, 1, ? WHERE 1 = 1"
                + others
                + " ON CONFLICT DO NOTHING"
            : "UPDATE tenon_entries SET version = version + 1, value = ? WHERE name = ? AND version"
                + " = ?"
                + others,
        Stream.concat(
                first
                    ? Stream.of(write.key, entry.json())
                    : Stream.of(entry.json(), write.key, entry.version() - 1),
                write.unchanged.entrySet().stream()
                    .flatMap(other -> Stream.of(other.getKey(), other.getValue())))
            .toArray());
  }

  private static int execute(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int at = 0; at < values.length; at++) {
        statement.setObject(at + 1, values[at]);
      }
      return statement.executeUpdate();
    }
  }
}
