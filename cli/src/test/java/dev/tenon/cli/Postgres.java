package dev.tenon.cli;

import static dev.tenon.cli.Namespace.sh;

import java.nio.file.Path;

/** A PostgreSQL server of a drill's own, inside its namespace. It trusts every caller there. */
record Postgres(Path folder) {
  static final String URL = "jdbc:postgresql://127.0.0.1/postgres?user=postgres";

  static Postgres create(Path dir) throws Exception {
    Postgres server = new Postgres(dir.resolve("pg"));
    sh("chmod 755 " + dir + "; install -d -o postgres " + server.folder);
    server.run(
        "pg_ctl -s -D data -o '-A trust' init >/dev/null; echo 'host all all samenet trust' >>"
            + " data/pg_hba.conf");
    server.start("data");
    return server;
  }

  void start(String data) throws Exception {
    run("pg_ctl -s -D " + data + " -o '-k \"\" -h 0.0.0.0' -l log start");
  }

  void crash(String data) throws Exception {
    run("pg_ctl -s -D " + data + " -m immediate stop");
  }

  void sql(String statement) throws Exception {
    run("psql -q -h 127.0.0.1 -c \"" + statement + "\" >/dev/null");
  }

  /** Runs one of the server's programs in its folder. */
  void run(String command) throws Exception {
    sh(
        "cd "
            + folder
            + "; runuser -u postgres -- $(ls -d /usr/lib/postgresql/*/bin | tail -n 1)/"
            + command);
  }
}
