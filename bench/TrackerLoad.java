package dev.tenon.bench;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.tracker.Tenon;
import java.time.Duration;
import java.util.Arrays;

/** Times jobs of empty tasks on a running cluster, from submission to the end. */
public final class TrackerLoad {
  private TrackerLoad() {}

  public static void main(String[] arguments) throws Exception {
    try (Tenon tenon = Tenon.connect(arguments[0])) {
      while (tenon.tracker().workers().size() < 2) {
        Thread.sleep(100);
      }
      run(tenon, 150_000);
      // In turns, so that neither size runs on warmer JVMs.
      int[] sizes = {10_000, 100_000};
      double[][] rates = new double[sizes.length][3];
      for (int round = 0; round < 3; round++) {
        for (int size = 0; size < sizes.length; size++) {
          long start = System.nanoTime();
          run(tenon, sizes[size]);
          rates[size][round] = sizes[size] * 1e9 / (System.nanoTime() - start);
        }
      }
      for (int size = 0; size < sizes.length; size++) {
        System.out.printf("  jobs of %,d tasks: %,.0f tasks/s%n", sizes[size], median(rates[size]));
      }
      double[] millis = new double[101];
      for (int round = 0; round < millis.length; round++) {
        Thread.sleep(20);
        long start = System.nanoTime();
        // On Linux, the processes of one machine share this clock.
        millis[round] = (run(tenon, 0).result().as(Long.class) - start) / 1e6;
      }
      System.out.printf("  from submission to an idle worker's start: %.1f ms%n", median(millis));
    }
  }

  private static JobView run(Tenon tenon, int tasks) throws Exception {
    JobView job =
        tenon.await(
            tenon.tracker().submit(JobRequest.of("empty", tasks)).id(), Duration.ofMinutes(5));
    if (job.state() != JobView.State.SUCCEEDED
        || job.stages().stream().mapToInt(JobView.Stage::done).sum() != tasks) {
      throw new IllegalStateException("Not every task ran: " + job);
    }
    return job;
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
