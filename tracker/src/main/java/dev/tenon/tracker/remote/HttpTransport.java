package dev.tenon.tracker.remote;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls to the masters' REST ports, with a token. It stays with one master until that fails, and
 * then takes the next.
 */
public final class HttpTransport implements RemoteLink.Transport {
  public static final String CALLS = "api/v1/link/calls";
  public static final String SIGNALS = "api/v1/link/signals";

  private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);

  /** With no membership to watch, silence is all that shows a worker's death. */
  private static final long LEASE_MILLIS = 5000;

  /** Short enough to try another master within the lease. */
  private static final long HEARTBEAT_MILLIS = 2500;

  private static final long CALL_MILLIS = 30_000;

  /** A stream is renewed this often, since one whose connection has silently died would not end. */
  private static final long STREAM_MILLIS = 60_000;

  private static final long RECONNECT_MILLIS = 200;
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(2))
          .executor(Runnable::run)
          .build();
  private final List<URI> masters;
  private final @Nullable String authorization;
  private final AtomicInteger current = new AtomicInteger();

  /**
   * Those under way. They are given up when their master is, since a frozen one would never end
   * them.
   */
  private final Set<Request> requests = ConcurrentHashMap.newKeySet();

  private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
  private final Thread signals = new Thread(this::listenUntilClosed, "tenon-signals");

  private record Request(int master, CompletableFuture<?> answer) {}

  /** Plain HTTP leaves loopback only if that is asked for, since it shows the token. */
  public HttpTransport(List<String> urls, @Nullable String token, boolean insecure) {
    if (token != null && !token.matches("[!-~]+")) {
      throw badInput("A token may hold only visible ASCII characters, with no spaces.");
    }
    masters = urls.stream().map(url -> URI.create(checked(url) + "/")).toList();
    for (URI master : masters) {
      if (!insecure
          && master.getScheme().equals("http")
          && !LOOPBACK.matcher(String.valueOf(master.getHost())).matches()) {
        throw badInput(
            "The token would cross to %s in plain text; use https, or for a worker pass"
                + " --insecure.",
            master);
      }
    }
    authorization = token == null ? null : "Bearer " + token;
    signals.setDaemon(true);
  }

  /** A master's URL with its scheme, and no slash at the end. */
  public static String checked(String given) {
    String url = (given.contains("://") ? given : "http://" + given).replaceFirst("/+$", "");
    if (!url.matches("https?://([A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
      throw badInput("'%s' is no server; --server takes URLs such as http://127.0.0.1:8080.", url);
    }
    return url;
  }

  @Override
  public long leaseMillis() {
    return LEASE_MILLIS;
  }

  @Override
  public @Nullable Object send(RemoteCall call) {
    String body = Json.of(call).toString();
    return onAnyMaster(
        master ->
            call.result(
                text(
                    master,
                    request(master, CALLS).POST(HttpRequest.BodyPublishers.ofString(body)),
                    call.carriesHeartbeat() ? HEARTBEAT_MILLIS : CALL_MILLIS)));
  }

  /** A refused token is tried on the others too, which may have learnt of it sooner. */
  private <T extends @Nullable Object> T onAnyMaster(IntFunction<T> call) {
    TenonException worst = null;
    for (int tried = 0, master = current.get(); ; master = (master + 1) % masters.size()) {
      try {
        return call.apply(master);
      } catch (TenonException e) {
        if ((e.code() != ErrorCode.UNAVAILABLE && e.code() != ErrorCode.UNAUTHORIZED)
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        worst = worst == null || e.code() == ErrorCode.UNAUTHORIZED ? e : worst;
        leave(master);
        if (++tried == masters.size()) {
          throw worst;
        }
      }
    }
  }

  private void leave(int master) {
    if (masters.size() > 1 && current.compareAndSet(master, (master + 1) % masters.size())) {
      requests.stream()
          .filter(request -> request.master == master)
          .forEach(request -> request.answer.cancel(true));
    }
  }

  private HttpRequest.Builder request(int master, String path) {
    HttpRequest.Builder request = HttpRequest.newBuilder(masters.get(master).resolve(path));
    return authorization == null ? request : request.header("Authorization", authorization);
  }

  private String text(int master, HttpRequest.Builder request, long millis) {
    HttpResponse<String> answer =
        await(
            master, http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()), millis);
    if (answer.statusCode() == 200 && answer.body().matches("(?s)[-+{].*")) {
      return answer.body();
    }
    if (answer.headers().firstValue("Content-Type").orElse("").contains("problem+json")
        && answer.statusCode() != 404) {
      JsonNode problem = Json.parse(answer.body(), JsonNode.class);
      throw new TenonException(
          ErrorCode.valueOf(problem.path("code").asText("FAILED")),
          problem.path("detail").asText());
    }
    throw new TenonException(
        ErrorCode.UNAVAILABLE,
        masters.get(master)
            + " answered with HTTP "
            + answer.statusCode()
            + ", and not as a master that takes such calls; check --server, or upgrade it.");
  }

  private <T> T await(int master, CompletableFuture<T> request, long millis) {
    Request entry = new Request(master, request);
    requests.add(entry);
    try {
      return request.get(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TenonException(ErrorCode.UNAVAILABLE, "The call to the master was interrupted.", e);
    } catch (ExecutionException | TimeoutException | CancellationException e) {
      throw new TenonException(
          ErrorCode.UNAVAILABLE,
          e.getCause() instanceof SSLException tls
              ? "TLS fails with "
                  + masters.get(master)
                  + " ("
                  + tls.getMessage()
                  + "); for a private certificate, set JAVA_OPTS=-Djavax.net.ssl.trustStore=FILE."
              : "No master answers at " + masters.get(master) + ".",
          e);
    } finally {
      request.cancel(true);
      requests.remove(entry);
    }
  }

  @Override
  public synchronized Runnable listen(Consumer<String> listener) {
    listeners.add(listener);
    if (signals.getState() == Thread.State.NEW) {
      signals.start();
    }
    return () -> listeners.remove(listener);
  }

  /**
   * A signal that is lost between two streams is made up for by the sweep, and by each listener's
   * own look.
   */
  private void listenUntilClosed() {
    while (!Thread.currentThread().isInterrupted()) {
      int master = current.get();
      try {
        await(
            master,
            http.sendAsync(
                request(master, SIGNALS).build(),
                HttpResponse.BodyHandlers.fromLineSubscriber(new Lines())),
            STREAM_MILLIS);
      } catch (TenonException e) {
        if (Thread.currentThread().isInterrupted()) {
          return;
        }
        LOG.debug("The stream of signals has ended, and is opened again.", e);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RECONNECT_MILLIS));
    }
  }

  private final class Lines implements Flow.Subscriber<String> {
    @Override
    public void onSubscribe(Flow.Subscription lines) {
      lines.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(String signal) {
      listeners.forEach(listener -> listener.accept(signal));
    }

    @Override
    public void onError(Throwable cause) {}

    @Override
    public void onComplete() {}
  }

  @Override
  public void close() {
    signals.interrupt();
  }
}
