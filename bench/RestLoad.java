package dev.tenon.bench;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.tracker.Tenon;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Fills a cluster, and then times its REST lists, each from random places. */
public final class RestLoad {
  private static final int JOBS = 10_000;
  private static final int WARM_UP = 100;
  private static final int TIMED = 200;

  private RestLoad() {}

  /** The arguments are a master's cluster address and its URL. */
  public static void main(String[] arguments) throws Exception {
    try (Tenon tenon = Tenon.connect(arguments[0])) {
      for (int job = 1; job <= JOBS; job++) {
        long id = tenon.tracker().submit(JobRequest.of("blocks", job == 1 ? 100 : 0)).id();
        if (job % 20 == 1) {
          tenon.await(id, Duration.ofMinutes(2));
        }
      }
      while (tenon.tracker().jobCounts().getOrDefault(JobView.State.RUNNING, 0L) > 0) {
        Thread.sleep(100);
      }
      if (tenon.tracker().jobCounts().getOrDefault(JobView.State.SUCCEEDED, 0L) != JOBS
          || tenon.datasets().show(1).extent().blocks() != 100_000) {
        throw new IllegalStateException("The cluster is not filled as planned.");
      }
    }
    SplittableRandom random = new SplittableRandom(1);
    for (String route :
        List.of(
            "cluster",
            "workers",
            "allocations",
            "jobs/counts",
            "jobs?after=JOB",
            "jobs?state=succeeded&after=JOB",
            "jobs?state=failed",
            "jobs/1/tasks",
            "datasets?after=JOB",
            "datasets/1",
            "datasets/1/blocks?partition=PART",
            "datasets/1/blocks?from=999")) {
      double[] millis = new double[TIMED];
      for (int call = -WARM_UP; call < TIMED; call++) {
        URI url =
            URI.create(
                arguments[1]
                    + "/api/v1/"
                    + route
                        .replace("JOB", "" + random.nextInt(101, JOBS))
                        .replace("PART", "" + random.nextInt(100)));
        long start = System.nanoTime();
        try (InputStream answer = url.toURL().openStream()) {
          answer.readAllBytes();
        }
        millis[Math.max(0, call)] = (System.nanoTime() - start) / 1e6;
      }
      Arrays.sort(millis);
      System.out.printf(
          "  %-36s median %5.1f ms   95th percentile %5.1f ms%n",
          route, millis[TIMED / 2], millis[TIMED * 95 / 100]);
    }
  }
}
