package dev.tenon.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs its one argument as SQL in a DuckDB in memory. */
public final class DuckDb {
  private DuckDb() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(arguments[0]);
    }
  }
}
