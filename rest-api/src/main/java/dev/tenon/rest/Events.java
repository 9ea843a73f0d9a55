package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The latest changes, numbered, and the streams that follow them. */
final class Events {
  static final int MAX_STREAMS = 64;
  private static final int KEPT = 1000;
  private static final long KEEP_ALIVE_MILLIS = 2000;

  /** Tells this process's numbers from another master's, or its own before a restart. */
  private final String epoch = UUID.randomUUID().toString().substring(0, 8);

  private final Deque<String> kept = new ArrayDeque<>();
  private final Semaphore streams = new Semaphore(MAX_STREAMS);
  private long last;
  private boolean closed;

  private record Batch(long last, String text) {}

  synchronized void add(String kind, Object data) {
    kept.add(event(++last, kind, data));
    if (kept.size() > KEPT) {
      kept.remove();
    }
    notifyAll();
  }

  private String event(long number, String kind, Object data) {
    return "id: " + epoch + "-" + number + "\nevent: " + kind + "\ndata: " + Json.of(data) + "\n\n";
  }

  /**
   * A stream that cannot go on from the given id starts with {@code reset}, after which its reader
   * must look at everything again.
   */
  StreamingOutput stream(@Nullable String lastId) {
    long start =
        lastId != null && lastId.matches(epoch + "-[0-9]{1,18}")
            ? Long.parseLong(lastId.substring(epoch.length() + 1))
            : -1;
    return out -> {
      if (!streams.tryAcquire()) {
        throw new TenonException(
            ErrorCode.UNAVAILABLE,
            "This master serves at most " + MAX_STREAMS + " event streams; close one.");
      }
      try {
        for (Batch batch = after(start, 0);
            batch != null;
            batch = after(batch.last(), KEEP_ALIVE_MILLIS)) {
          out.write(batch.text().getBytes(UTF_8));
          out.flush();
        }
      } catch (IOException hungUp) {
        // That is how a stream ends.
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        streams.release();
      }
    };
  }

  @SuppressWarnings("WaitNotInLoop") // Waking early only sends a keep-alive sooner.
  private synchronized @Nullable Batch after(long seen, long waitMillis)
      throws InterruptedException {
    if (seen == last && waitMillis > 0 && !closed) {
      wait(waitMillis);
    }
    if (closed) {
      return null;
    }
    if (seen < last - kept.size() || seen > last) {
      return new Batch(last, event(last, "reset", Map.of()));
    }
    return new Batch(
        last,
        seen == last
            ? ":\n\n"
            : kept.stream().skip(kept.size() - (last - seen)).collect(Collectors.joining()));
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }
}
