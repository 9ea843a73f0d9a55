package dev.tenon.api.dataset;

import dev.tenon.api.Checks;
import dev.tenon.api.Limits;

/**
 * The spec of a job that removes what Tenon has written in an output folder, and its index.
 *
 * @param force whether to end the jobs and feeds that use it, rather than be refused
 */
public record DeleteSpec(String out, boolean force) {
  public static final String TYPE = "delete";

  public DeleteSpec {
    new Checks()
        .need(
            "out",
            out != null && Limits.isPath(out) && Limits.isAbsolute(out),
            "A deletion needs the output's absolute path.")
        .end();
  }
}
