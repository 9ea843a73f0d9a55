package dev.tenon.tracker.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.tenon.api.Json;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.MemoryEntries;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.service.TrackerContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** The contract through calls over HTTP. The first of the two masters is gone. */
class HttpTrackerTest extends TrackerContract {
  private HttpServer server;
  private volatile Link master;
  private Link link;

  @Override
  protected Entries open() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(work -> new Thread(work).start());
    server.createContext(
        "/gone",
        http -> {
          try (http) {
            http.sendResponseHeaders(502, -1);
          }
        });
    server.createContext(
        "/" + HttpTransport.CALLS,
        http -> {
          try (http) {
            byte[] answer =
                Json.parse(
                        new String(http.getRequestBody().readAllBytes(), UTF_8), RemoteCall.class)
                    .answer(master)
                    .getBytes(UTF_8);
            http.sendResponseHeaders(200, answer.length);
            http.getResponseBody().write(answer);
          }
        });
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    link = new RemoteLink(new HttpTransport(List.of(url + "/gone", url), null, false));
    return new MemoryEntries(() -> 0);
  }

  @Override
  protected Link reach(Services services) {
    master = services;
    return link;
  }

  @AfterEach
  void stop() {
    link.close();
    server.stop(0);
  }
}
