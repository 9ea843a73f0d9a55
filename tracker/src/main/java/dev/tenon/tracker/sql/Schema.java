package dev.tenon.tracker.sql;

import static dev.tenon.api.TenonException.badInput;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;

/** The tables, and the steps that bring an older database up to date. */
final class Schema {
  /** Step n makes version n + 1. The version covers the JSON in the entries too. */
  private static final List<String> STEPS =
      List.of(
          "CREATE TABLE tenon_entries (name TEXT %s PRIMARY KEY, version BIGINT NOT NULL, value"
              + " TEXT NOT NULL)");

  /** Any number that other programs on the database are unlikely to lock. */
  private static final long LOCK = 0x74656e6f6eL;

  private Schema() {}

  /** Returns the store's id, which is made with it and never changes. */
  static String migrate(Connection connection, boolean postgres, String name) throws SQLException {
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
              + "', 0 WHERE NOT EXISTS (SELECT 1 FROM tenon_store)");
      String id;
      int version;
      try (ResultSet row = sql.executeQuery("SELECT id, version FROM tenon_store")) {
        row.next();
        id = row.getString(1);
        version = row.getInt(2);
      }
      if (version > STEPS.size()) {
        throw badInput(
            "The store %s has schema version %d, and this Tenon knows up to %d; run the newer"
                + " Tenon.",
            name, version, STEPS.size());
      }
      for (String step : STEPS.subList(version, STEPS.size())) {
        sql.execute(step.formatted(postgres ? "COLLATE \"C\"" : ""));
      }
      sql.execute("UPDATE tenon_store SET version = " + STEPS.size());
      connection.commit();
      return id;
    }
  }
}
