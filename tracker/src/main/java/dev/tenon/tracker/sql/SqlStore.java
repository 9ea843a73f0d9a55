package dev.tenon.tracker.sql;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.ledger.Entries;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Entries in SQLite or PostgreSQL. A write names the version that it replaces, so the database
 * decides between masters that cannot see each other.
 */
public final class SqlStore implements AutoCloseable {
  private static final long CLOCK_LIFE_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The SQLSTATE with which a replica refuses a write. */
  private static final String READ_ONLY = "25006";

  private static final int BATCH = 200;

  private final Connections pool;
  private final boolean postgres;
  private final String name;
  private final String id;
  private final GroupCommit writes;
  private volatile Sample clock;

  private record Sample(long millis, long nanoTime) {}

  private interface Query<T> {
    T read(ResultSet rows) throws SQLException;
  }

  public SqlStore(String url) {
    postgres = url.startsWith("jdbc:postgresql:");
    if (!postgres && !url.startsWith("jdbc:sqlite:")) {
      throw badInput("--store takes a jdbc:postgresql://HOST:PORT/DATABASE URL.");
    }
    // The parameters may hold a password.
    name = url.replaceFirst("\\?.*", "").replaceFirst("//[^/]*@", "//");
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setDriverClassName(postgres ? "org.postgresql.Driver" : "org.sqlite.JDBC");
    config.setMaximumPoolSize(4);
    config.setConnectionTimeout(1000);
    config.setValidationTimeout(1000);
    (postgres
            ? Map.of("socketTimeout", "15", "connectTimeout", "3")
            : Map.of("journal_mode", "WAL", "synchronous", "FULL", "busy_timeout", "10000"))
        .forEach(config::addDataSourceProperty);
    try (Connection connection =
        DriverManager.getConnection(url, config.getDataSourceProperties())) {
      id = Schema.open(connection, postgres, name);
    } catch (SQLException e) {
      throw new TenonException(
          ErrorCode.FAILED,
          "The store "
              + name
              + " cannot be opened: "
              + String.valueOf(e.getMessage()).replace(url, name));
    }
    pool = new Connections(config, postgres, name);
    writes = new GroupCommit(pool, postgres);
    clock = sample();
  }

  /** The URL without its secrets. */
  public String name() {
    return name;
  }

  public String id() {
    return id;
  }

  public Entries.@Nullable Entry load(String key) {
    return query(
            "SELECT version, value FROM tenon_entries WHERE name = ?",
            rows ->
                rows.next()
                    ? Optional.of(new Entries.Entry(rows.getLong(1), rows.getString(2)))
                    : Optional.<Entries.Entry>empty(),
            key)
        .orElse(null);
  }

  public Map<String, Entries.Entry> loadAll(List<String> keys) {
    if (keys.isEmpty()) {
      return Map.of();
    }
    return query(
        "SELECT name, version, value FROM tenon_entries WHERE name IN (?"
            + ", ?".repeat(keys.size() - 1)
            + ")",
        rows -> {
          Map<String, Entries.Entry> found = new HashMap<>();
          while (rows.next()) {
            found.put(rows.getString(1), new Entries.Entry(rows.getLong(2), rows.getString(3)));
          }
          return found;
        },
        keys.toArray(String[]::new));
  }

  /** Stores an entry if the database holds the version before it, and says whether it did. */
  public boolean store(String key, Entries.Entry entry) {
    return store(key, entry, Map.of());
  }

  /** The same, if it also holds these versions of other entries. */
  public boolean store(String key, Entries.Entry entry, Map<String, Long> unchanged) {
    return write(List.of(new GroupCommit.Write(key, entry, unchanged)));
  }

  public void createAll(Map<String, String> entries) {
    write(
        entries.entrySet().stream()
            .map(
                entry ->
                    new GroupCommit.Write(
                        entry.getKey(), new Entries.Entry(1, entry.getValue()), Map.of()))
            .toList());
  }

  public void delete(String key) {
    write(List.of(new GroupCommit.Write(key, null, Map.of())));
  }

  private boolean write(List<GroupCommit.Write> batch) {
    try {
      return writes.commit(batch);
    } catch (SQLException e) {
      throw away(e);
    }
  }

  public List<String> keys(String prefix, @Nullable String after, int limit, boolean descending) {
    String sql =
        "SELECT name FROM tenon_entries WHERE name > ? AND name < ? ORDER BY name "
            + (descending ? "DESC" : "ASC")
            + " LIMIT "
            + limit;
    return query(
        sql,
        rows -> {
          List<String> keys = new ArrayList<>();
          while (rows.next()) {
            keys.add(rows.getString(1));
          }
          return keys;
        },
        after == null || descending ? prefix : after,
        after == null || !descending ? prefix + '~' : after);
  }

  /**
   * The database's clock: read every few seconds, and carried forward by elapsed time in between.
   */
  public long now() {
    Sample last = clock;
    long elapsed = System.nanoTime() - last.nanoTime();
    long now = last.millis() + TimeUnit.NANOSECONDS.toMillis(elapsed);
    if (elapsed > CLOCK_LIFE_NANOS) {
      // Other callers carry on meanwhile, also if the store is away.
      clock = new Sample(now, last.nanoTime() + elapsed);
      clock = sample();
    }
    return now;
  }

  /** Throws if the database does not answer, or takes no writes. */
  public void ping() {
    try (Connection connection = pool.forReading();
        Statement sql = connection.createStatement()) {
      sql.executeUpdate("UPDATE tenon_store SET version = version WHERE 1 = 0");
    } catch (SQLException e) {
      throw away(e);
    }
  }

  /** Finds out whether another server has taken the database's place. */
  public void checkServer() {
    try {
      pool.check();
    } catch (SQLException e) {
      throw away(e);
    }
  }

  /**
   * Once another server has been met, no write is made until this has had the caller forget what it
   * read.
   */
  public void onNewServer(Runnable forget) {
    pool.onChange(forget);
  }

  /** Marks an older store as this version's, after which no older master starts on it. */
  public void upgrade() {
    try (Connection connection = pool.forReading()) {
      Schema.upgrade(connection);
    } catch (SQLException e) {
      throw away(e);
    }
  }

  /** All entries as they were at one moment, since one statement reads them. */
  public void snapshot(Entries.Sink sink) throws IOException {
    try (Connection connection = pool.forReading();
        Statement sql = connection.createStatement()) {
      // Only in a transaction does PostgreSQL's driver fetch piece by piece.
      connection.setAutoCommit(false);
      sql.setFetchSize(BATCH);
      try (ResultSet rows =
          sql.executeQuery("SELECT name, version, value FROM tenon_entries ORDER BY name")) {
        while (rows.next()) {
          sink.accept(rows.getString(1), new Entries.Entry(rows.getLong(2), rows.getString(3)));
        }
      }
    } catch (SQLException e) {
      throw away(e);
    }
  }

  /**
   * Puts entries into a store that has none: all of them, or none if their supplier throws. Returns
   * their number.
   */
  public long fill(IOConsumer<Entries.Sink> entries) throws IOException {
    if (!keys("", null, 1, false).isEmpty()) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The store "
              + name
              + " is not empty; restore into a new one, before any master starts on it.");
    }
    AtomicLong count = new AtomicLong();
    try (Connection connection = pool.forWriting();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO tenon_entries VALUES (?, ?, ?)")) {
      connection.setAutoCommit(false);
      Schema.upgrade(connection);
      entries.accept(
          (key, entry) -> {
            try {
              insert.setString(1, key);
              insert.setLong(2, entry.version());
              insert.setString(3, entry.json());
              insert.addBatch();
              if (count.incrementAndGet() % BATCH == 0) {
                insert.executeBatch();
              }
            } catch (SQLException e) {
              throw away(e);
            }
          });
      insert.executeBatch();
      connection.commit();
      return count.get();
    } catch (SQLException e) {
      throw away(e);
    }
  }

  private Sample sample() {
    return query(
        postgres ? "SELECT extract(epoch FROM clock_timestamp())" : "SELECT unixepoch('subsec')",
        rows -> {
          rows.next();
          return new Sample(Math.round(rows.getDouble(1) * 1000), System.nanoTime());
        });
  }

  private <T> T query(String sql, Query<T> query, String... values) {
    try (Connection connection = pool.forReading();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int at = 0; at < values.length; at++) {
        statement.setString(at + 1, values[at]);
      }
      try (ResultSet rows = statement.executeQuery()) {
        return query.read(rows);
      }
    } catch (SQLException e) {
      throw away(e);
    }
  }

  private TenonException away(SQLException e) {
    if (READ_ONLY.equals(e.getSQLState())) {
      pool.renew();
    }
    return new TenonException(
        ErrorCode.UNAVAILABLE,
        "The store "
            + name
            + " is not available ("
            + requireNonNullElse(e.getCause(), e).getMessage()
            + "); try again.");
  }

  @Override
  public void close() {
    pool.close();
  }
}
