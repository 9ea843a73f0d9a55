package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.service.Services;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.concurrent.Semaphore;

@Path("/api/v1/backup")
public final class BackupResource {
  private final Services services;

  /** Each one holds a connection to the store for as long as its reader takes. */
  private final Semaphore turn = new Semaphore(1);

  BackupResource(Services services) {
    this.services = services;
  }

  @POST
  @Produces("application/gzip")
  @Operation(summary = "Send a consistent copy of the tracker's state, for 'tenon restore'.")
  public StreamingOutput backUp() {
    String notReady = services.tracker().cluster().notReady();
    if (notReady != null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, notReady);
    }
    return out -> {
      if (!turn.tryAcquire()) {
        throw new TenonException(
            ErrorCode.UNAVAILABLE, "This master is sending another backup; try again.");
      }
      try {
        services.backUp(out);
      } finally {
        turn.release();
      }
    };
  }
}
