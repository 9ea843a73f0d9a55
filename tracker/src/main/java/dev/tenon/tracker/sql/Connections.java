package dev.tenon.tracker.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.tenon.tracker.ledger.Entries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pool, and the watch for a PostgreSQL server that is not the one that this master knew. After
 * a failover it may lack the last commits, so nothing may be written that rests on what was read
 * before.
 */
final class Connections implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  private final HikariDataSource pool;
  private final boolean postgres;
  private final String name;

  /**
   * The driver's connections that have been asked which server they lead to. A failover ends them
   * all.
   */
  private final Set<Connection> asked =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private String serverStart = "";
  private volatile int changes;
  private volatile int changesHandled;
  private volatile @Nullable Written lastWrite;

  private record Written(String key, long version) {}

  /** The name is the URL without its secrets. */
  Connections(HikariConfig config, boolean postgres, String name) {
    this.postgres = postgres;
    this.name = name;
    pool = new HikariDataSource(config);
  }

  Connection forReading() throws SQLException {
    Connection connection = pool.getConnection();
    try {
      if (postgres && !asked.contains(connection.unwrap(Connection.class))) {
        identify(connection);
        asked.add(connection.unwrap(Connection.class));
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  Connection forWriting() throws SQLException {
    Connection connection = forReading();
    if (changes != changesHandled) {
      connection.close();
      throw new SQLException("it has restarted, and the masters are reloading it");
    }
    return connection;
  }

  /** Asks again, since a proxy keeps its connections open through a failover. */
  void check() throws SQLException {
    if (postgres) {
      try (Connection connection = pool.getConnection()) {
        identify(connection);
      }
    }
  }

  private synchronized void identify(Connection connection) throws SQLException {
    String start;
    try (Statement sql = connection.createStatement();
        ResultSet row = sql.executeQuery("SELECT extract(epoch FROM pg_postmaster_start_time())")) {
      row.next();
      start = row.getString(1);
    }
    if (!serverStart.isEmpty() && !serverStart.equals(start)) {
      LOG.warn(
          lacksLastWrite(connection)
              ? "The store {} has gone back: it lacks writes that it had confirmed. Tenon reloads"
                  + " it; what was submitted, published or acknowledged last may have to be"
                  + " repeated."
              : "The store {} has restarted or failed over. Tenon reloads it.",
          name);
      lastWrite = null;
      changes = changes + 1;
    }
    serverStart = start;
  }

  private boolean lacksLastWrite(Connection connection) throws SQLException {
    Written written = lastWrite;
    if (written == null) {
      return false;
    }
    try (PreparedStatement sql =
        connection.prepareStatement(
            "SELECT 1 FROM tenon_entries WHERE name = ? AND version >= ?")) {
      sql.setString(1, written.key());
      sql.setLong(2, written.version());
      try (ResultSet row = sql.executeQuery()) {
        return !row.next();
      }
    }
  }

  /** No entry means that it was deleted. */
  void wrote(String key, Entries.@Nullable Entry entry) {
    lastWrite = entry == null ? null : new Written(key, entry.version());
  }

  /**
   * If the server has changed, has all that was read from it forgotten, and then lets writes
   * through again.
   */
  void onChange(Runnable forget) {
    int seen = changes;
    if (seen != changesHandled) {
      forget.run();
      changesHandled = seen;
    }
  }

  /** The next connections are new, and may find the server that has taken over. */
  void renew() {
    pool.getHikariPoolMXBean().softEvictConnections();
  }

  @Override
  public void close() {
    pool.close();
  }
}
