package dev.tenon.tracker.sql;

import dev.tenon.tracker.service.Entries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Whoever gets the turn commits every write that is waiting, so that they share one flush. */
final class GroupCommit {
  private final DataSource pool;
  private final Queue<Write> waiting = new ConcurrentLinkedQueue<>();

  /** The outcome is guarded by the turn. */
  static final class Write {
    private final String key;
    private final Entries.@Nullable Entry entry;
    private boolean settled;
    private boolean applied;
    private @Nullable SQLException error;

    /** No entry means to delete. */
    Write(String key, Entries.@Nullable Entry entry) {
      this.key = key;
      this.entry = entry;
    }
  }

  GroupCommit(DataSource pool) {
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
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(group.size() == 1);
      for (Write write : group) {
        write.applied = execute(connection, write) == 1;
      }
      if (group.size() > 1) {
        connection.commit();
      }
    } catch (SQLException | RuntimeException e) {
      SQLException error = e instanceof SQLException known ? known : new SQLException(e);
      group.forEach(write -> write.error = error);
    }
    group.forEach(write -> write.settled = true);
  }

  private static int execute(Connection connection, Write write) throws SQLException {
    Entries.Entry entry = write.entry;
    if (entry == null) {
      return execute(connection, "DELETE FROM tenon_entries WHERE name = ?", write.key);
    }
    return entry.version() == 1
        ? execute(
            connection,
            "INSERT INTO tenon_entries VALUES (?, 1, ?) ON CONFLICT DO NOTHING",
            write.key,
            entry.json())
        : execute(
            connection,
            "UPDATE tenon_entries SET version = version + 1, value = ? WHERE name = ? AND version ="
                + " ?",
            entry.json(),
            write.key,
            entry.version() - 1);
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
