package dev.tenon.tracker;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.feed.Feeds;
import dev.tenon.tracker.ledger.RetryPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a data file from storage if it can, else from any worker, and checks it against the
 * index.
 */
final class BlockBytes {
  private static final int TIMEOUT_MILLIS = 10_000;

  private final Supplier<List<String>> workers;
  private final @Nullable String token = System.getenv("TENON_TOKEN");

  BlockBytes(Supplier<List<String>> workers) {
    this.workers = workers;
  }

  byte[] fetch(Feeds.Part file) {
    try {
      byte[] bytes = Files.readAllBytes(Path.of(file.path()));
      if (fits(bytes, file)) {
        return bytes;
      }
      if (workers.get().isEmpty()) {
        throw changed(file);
      }
    } catch (IOException e) {
      // This machine does not share the workers' storage.
    }
    return RetryPolicy.USUAL.call(() -> fromWorkers(file));
  }

  private byte[] fromWorkers(Feeds.Part file) {
    List<String> urls = new ArrayList<>(workers.get());
    Collections.shuffle(urls);
    TenonException unserved =
        new TenonException(
            ErrorCode.UNAVAILABLE, file.path() + " cannot be read here, and no worker serves it.");
    TenonException failure = unserved;
    boolean away = false;
    for (String url : urls) {
      try {
        HttpURLConnection http =
            (HttpURLConnection)
                URI.create(url + "/blocks?path=" + URLEncoder.encode(file.path(), UTF_8))
                    .toURL()
                    .openConnection();
        http.setConnectTimeout(TIMEOUT_MILLIS);
        http.setReadTimeout(TIMEOUT_MILLIS);
        http.setInstanceFollowRedirects(false);
        http.setRequestProperty("Authorization", "Bearer " + requireNonNullElse(token, ""));
        if (http.getResponseCode() == HttpURLConnection.HTTP_UNAVAILABLE) {
          // It waits for a master to check the token.
          away = true;
          continue;
        }
        if (http.getResponseCode() != HttpURLConnection.HTTP_OK) {
          failure =
              badInput(
                  "The worker %s answers HTTP %d for %s; check the file, its --root and"
                      + " TENON_TOKEN.",
                  url, http.getResponseCode(), file.path());
          continue;
        }
        try (InputStream in = http.getInputStream()) {
          byte[] bytes = in.readAllBytes();
          if (fits(bytes, file)) {
            return bytes;
          }
          if (bytes.length == http.getContentLengthLong()) {
            failure = changed(file);
          }
        }
      } catch (IOException e) {
        // It may be restarting, and be the only one with the file.
        away = true;
      }
    }
    throw away ? unserved : failure;
  }

  private static TenonException changed(Feeds.Part file) {
    return badInput(
        "%s is not as it was indexed; if its folder has changed, create a feed with reindex.",
        file.path());
  }

  private static boolean fits(byte[] bytes, Feeds.Part file) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return bytes.length == file.length() && crc.getValue() == file.crc32();
  }
}
