package dev.tenon.tracker.cluster;

import com.hazelcast.nio.MemberSocketInterceptor;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives Hazelcast only the connections whose other end has passed a {@link Handshake}. */
final class Gate implements MemberSocketInterceptor {
  /** A member that is silent for this long counts as frozen too. */
  static final Duration LIMIT = Duration.ofSeconds(5);

  /** Each caller takes a thread until it has proved itself. One more displaces the oldest. */
  static final int MAX_UNPROVEN = 128;

  static final String ADVICE =
      "give all nodes the same TENON_CLUSTER_SECRET, or else the same TENON_TOKEN.";

  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);
  private static final int WARNINGS_A_MINUTE = 20;

  private final ClusterSecret secret;
  private final Duration limit;
  private final Deque<Socket> unproven = new ArrayDeque<>();
  private final Map<Socket, List<String>> proven = new ConcurrentHashMap<>();
  private final Set<String> refusers = ConcurrentHashMap.newKeySet();
  private final Set<String> warnings = new HashSet<>();
  private long warningsSince = System.nanoTime();
  private volatile @Nullable String problem;

  Gate(ClusterSecret secret, Duration limit) {
    this.secret = secret;
    this.limit = limit;
  }

  ClusterSecret secret() {
    return secret;
  }

  /** Why this node's latest call to another came to nothing, or null if it was let in. */
  @Nullable String problem() {
    return problem;
  }

  /** How many addresses have refused this node's secret since one last took it. */
  int refusals() {
    return refusers.size();
  }

  @Override
  public void init(Properties properties) {}

  @Override
  public void onConnect(Socket socket) throws IOException {
    String other = socket.getInetAddress().getHostAddress() + ":" + socket.getPort();
    List<String> shared;
    try {
      shared = new Handshake(socket, secret, limit).call();
    } catch (SocketTimeoutException e) {
      throw failed("The node at " + other + " says nothing, and may be slow or frozen.");
    } catch (IOException e) {
      throw failed(
          "The node at "
              + other
              + " has hung up; it may be stopping, or run an earlier version of Tenon.");
    }
    if (shared.isEmpty()) {
      refusers.add(other);
      throw failed(
          "The node at "
              + other
              + (secret.isSet()
                  ? " has another cluster secret, or none; "
                  : " asks for a cluster secret; ")
              + ADVICE);
    }
    refusers.clear();
    problem = null;
    admit(socket, shared);
  }

  private IOException failed(String why) {
    problem = why;
    warn(why);
    return new IOException(why);
  }

  @Override
  public void onAccept(Socket socket) throws IOException {
    String other = socket.getInetAddress().getHostAddress();
    try {
      enqueue(socket);
      List<String> shared = new Handshake(socket, secret, limit).answer();
      if (!shared.isEmpty()) {
        admit(socket, shared);
        return;
      }
      warn(
          "A caller at "
              + other
              + " was refused, since it shares no secret with this node; "
              + ADVICE);
    } catch (ProtocolException e) {
      warn("A caller at " + other + " was refused, since it is no Tenon, or an earlier version.");
    } catch (IOException e) {
      LOG.debug("A caller at {} has proved no secret.", other, e);
    } finally {
      synchronized (unproven) {
        unproven.remove(socket);
      }
    }
    // Hazelcast keeps a channel for ever if this throws. With its input shut, the socket gives
    // Hazelcast no byte, only an end, and is cleared away like any other.
    socket.shutdownInput();
  }

  private void enqueue(Socket socket) {
    synchronized (unproven) {
      unproven.add(socket);
      if (unproven.size() > MAX_UNPROVEN) {
        end(unproven.remove());
      }
    }
  }

  private void admit(Socket socket, List<String> shared) {
    proven.keySet().removeIf(Socket::isClosed);
    proven.put(socket, shared);
  }

  /**
   * Ends the connections that rest on secrets which have been taken away. A node that has a current
   * one connects again.
   */
  void endRevoked() {
    List<String> current = secret.current();
    proven.forEach(
        (socket, shared) -> {
          if (Collections.disjoint(shared, current)) {
            proven.remove(socket);
            end(socket);
          }
        });
  }

  /** Whoever reads the socket finds its end, and closes it. */
  private static void end(Socket socket) {
    try {
      socket.shutdownInput();
    } catch (IOException e) {
      LOG.debug("A connection had ended already.", e);
    }
  }

  /** Nodes try again every few seconds, and a stranger must not be able to fill the log. */
  private synchronized void warn(String warning) {
    if (Duration.ofNanos(System.nanoTime() - warningsSince).toMinutes() >= 1) {
      warnings.clear();
      warningsSince = System.nanoTime();
    }
    if (warnings.size() < WARNINGS_A_MINUTE && warnings.add(warning)) {
      LOG.warn("{}", warning);
    }
  }
}
