package dev.tenon.bench;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The same empty tasks on two db-schedulers with lock-and-fetch. Inserting them is not timed. */
public final class SchedulerLoad {
  private static final int TASKS = 30_000;
  private static final String TABLE =
      """
      DROP TABLE IF EXISTS scheduled_tasks;
      CREATE TABLE scheduled_tasks (task_name text, task_instance text, task_data bytea,
        execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures int,
        last_heartbeat timestamptz, version bigint NOT NULL, priority smallint,
        PRIMARY KEY (task_name, task_instance));
      CREATE INDEX ON scheduled_tasks (execution_time);
      CREATE INDEX ON scheduled_tasks (last_heartbeat);
      INSERT INTO scheduled_tasks (task_name, task_instance, execution_time, picked, version)
        SELECT 'empty', n, now() - interval '1 hour' + n * interval '1 ms', false, 1
        FROM generate_series(1, %d) n;
      ANALYZE scheduled_tasks\
      """
          .formatted(TASKS);

  private SchedulerLoad() {}

  /** The arguments are the JDBC URL, and each scheduler's threads. */
  public static void main(String[] arguments) throws Exception {
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("ROOT"))
        .setLevel(ch.qos.logback.classic.Level.ERROR);
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(arguments[0]);
      pool.setMaximumPoolSize(32);
      int threads = Integer.parseInt(arguments[1]);
      rate(pool, threads);
      System.out.printf(
          "  %,.0f tasks/s%n",
          TrackerLoad.median(
              new double[] {rate(pool, threads), rate(pool, threads), rate(pool, threads)}));
    }
  }

  private static double rate(HikariDataSource pool, int threads) throws Exception {
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute(TABLE);
    }
    CountDownLatch left = new CountDownLatch(TASKS);
    OneTimeTask<Void> task =
        Tasks.oneTime("empty").execute((instance, context) -> left.countDown());
    List<Scheduler> schedulers =
        Stream.generate(
                () ->
                    Scheduler.create(pool, task)
                        .threads(threads)
                        .pollUsingLockAndFetch(0.5, 4.0)
                        .pollingInterval(Duration.ofMillis(100))
                        .build())
            .limit(2)
            .toList();
    long start = System.nanoTime();
    schedulers.forEach(Scheduler::start);
    if (!left.await(5, TimeUnit.MINUTES)) {
      throw new IllegalStateException("Not every task ran.");
    }
    double rate = TASKS * 1e9 / (System.nanoTime() - start);
    schedulers.forEach(Scheduler::stop);
    return rate;
  }
}
