package dev.tenon.tracker.sql;

import static dev.tenon.api.TenonException.badInput;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** The tables, and the version of what they hold. */
final class Schema {
  /** Version 2 has the tables of version 1, and entries with fields that version 1 cannot read. */
  static final int VERSION = 2;

  /** Any number that other programs on the database are unlikely to lock. */
  private static final long LOCK = 0x74656e6f6eL;

  private Schema() {}

  /**
   * Makes the tables if they are absent. Returns the store's id, which is made with it and never
   * changes.
   */
  static String open(Connection connection, boolean postgres, String name) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement sql = connection.createStatement()) {
      if (postgres) {
        sql.execute("SELECT pg_advisory_xact_lock(" + LOCK + ")");
      }
      sql.execute(
          "CREATE TABLE IF NOT EXISTS tenon_store (id TEXT NOT NULL, version INTEGER NOT NULL)");
      sql.execute(
          "INSERT INTO tenon_store SELECT '"
              + UUID.randomUUID()
              + "', "
              + VERSION
              + " WHERE NOT EXISTS (SELECT 1 FROM tenon_store)");
      String id;
      try (ResultSet row = sql.executeQuery("SELECT id, version FROM tenon_store")) {
        row.next();
        id = row.getString(1);
        if (row.getInt(2) > VERSION) {
          throw badInput(
              "The store %s has schema version %d, and this Tenon knows up to %d; run the newer"
                  + " Tenon.",
              name, row.getInt(2), VERSION);
        }
      }
      sql.execute(
          "CREATE TABLE IF NOT EXISTS tenon_entries (name TEXT "
              + (postgres ? "COLLATE \"C\"" : "")
              + " PRIMARY KEY, version BIGINT NOT NULL, value TEXT NOT NULL)");
      connection.commit();
      return id;
    }
  }

  static void upgrade(Connection connection) throws SQLException {
    try (Statement sql = connection.createStatement()) {
      sql.execute("UPDATE tenon_store SET version = " + VERSION + " WHERE version < " + VERSION);
    }
  }
}
