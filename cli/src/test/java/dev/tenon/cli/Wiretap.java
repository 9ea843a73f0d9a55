package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A link between two parties on loopback, which keeps what crosses it and can be cut. */
final class Wiretap implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile long cutAt = Long.MAX_VALUE;

  /** The port that the next connections go to. */
  volatile int target;

  Wiretap(int first) throws IOException {
    target = first;
    threads.execute(
        () -> {
          while (!server.isClosed()) {
            try {
              Socket caller = server.accept();
              sockets.add(caller);
              try {
                Socket callee = new Socket(InetAddress.getLoopbackAddress(), target);
                sockets.add(callee);
                threads.execute(() -> relay(caller, callee));
                threads.execute(() -> relay(callee, caller));
              } catch (IOException nobodyListens) {
                caller.close();
              }
            } catch (IOException closed) {
              return;
            }
          }
        });
  }

  private void relay(Socket from, Socket to) {
    try (from;
        to) {
      byte[] bytes = new byte[4096];
      for (int count = from.getInputStream().read(bytes);
          count > 0 && !isCut();
          count = from.getInputStream().read(bytes)) {
        seen.write(bytes, 0, count);
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException e) {
      // Either end may hang up.
    }
  }

  boolean wasCalled() {
    return !sockets.isEmpty();
  }

  int port() {
    return server.getLocalPort();
  }

  /** Nothing crosses once this many more bytes have. */
  void cutAfter(long bytes) {
    cutAt = seen.size() + bytes;
  }

  boolean isCut() {
    return seen.size() >= cutAt;
  }

  void mend() {
    cutAt = Long.MAX_VALUE;
  }

  String seen() {
    return seen.toString(ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    server.close();
    hangUp();
    threads.shutdownNow();
  }

  void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
