package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.remote.RemoteCall;
import dev.tenon.tracker.service.Link;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Serves workers and Java clients that connect by URL. */
@Path("/api/v1/link")
@Produces("text/plain; charset=utf-8")
public final class LinkResource {
  /** A plan of a million tasks fits. */
  private static final int MAX_CALL_BYTES = 256 << 20;

  /** Each stream takes one of the server's 1,024 threads. */
  private static final int MAX_STREAMS = 512;

  /** Signals are hints, so those that a slow reader has no room for are dropped. */
  private static final int MAX_QUEUED = 1000;

  private static final long KEEP_ALIVE_MILLIS = 1000;

  private final Link link;
  private final Semaphore streams = new Semaphore(MAX_STREAMS);
  private volatile boolean closed;

  LinkResource(Link link) {
    this.link = link;
  }

  static TenonException onlyForTasks() {
    return new TenonException(
        ErrorCode.FORBIDDEN, "A worker token can only run tasks; use the admin token.");
  }

  @POST
  @Path("calls")
  @Operation(
      summary =
          "For workers and the Java client only: call the tracker. Its form may change between"
              + " versions.")
  public byte[] call(@Context ContainerRequestContext request) throws IOException {
    byte[] body = request.getEntityStream().readNBytes(MAX_CALL_BYTES + 1);
    RemoteCall call =
        body.length > MAX_CALL_BYTES ? null : Json.parse(new String(body, UTF_8), RemoteCall.class);
    if (call == null) {
      throw badInput("A call is a JSON object of at most 256 MiB.");
    }
    if (request.getProperty(Access.WORKER) != null && !call.servesWorkers()) {
      throw onlyForTasks();
    }
    return call.answer(link).getBytes(UTF_8);
  }

  /**
   * One signal on each line. The first makes up for work that came while the caller had no stream.
   */
  @GET
  @Path("signals")
  @Operation(
      summary = "For workers and the Java client only: stream hints of changes, one on each line.")
  public StreamingOutput signals() {
    return out -> {
      if (!streams.tryAcquire()) {
        throw new TenonException(
            ErrorCode.UNAVAILABLE,
            "This master serves at most "
                + MAX_STREAMS
                + " workers and clients by URL; add a master.");
      }
      BlockingQueue<String> queued = new LinkedBlockingQueue<>(MAX_QUEUED);
      Runnable stopListening = () -> {};
      try {
        stopListening = link.listen(queued::offer);
        for (String first = Dispatch.WORK;
            !closed;
            first = queued.poll(KEEP_ALIVE_MILLIS, TimeUnit.MILLISECONDS)) {
          Set<String> signals = new LinkedHashSet<>(List.of(Objects.toString(first, "")));
          queued.drainTo(signals);
          out.write((String.join("\n", signals) + "\n").getBytes(UTF_8));
          out.flush();
        }
      } catch (IOException hungUp) {
        // That is how a stream ends.
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        streams.release();
        stopListening.run();
      }
    };
  }

  void close() {
    closed = true;
  }
}
