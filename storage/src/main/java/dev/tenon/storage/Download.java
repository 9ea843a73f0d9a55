package dev.tenon.storage;

import static dev.tenon.storage.S3.ATTEMPTS;
import static dev.tenon.storage.S3.call;
import static dev.tenon.storage.S3Paths.bucket;
import static dev.tenon.storage.S3Paths.key;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * A range of an object. The SDK repeats a request that fails; a body that breaks off is taken up
 * here.
 */
final class Download extends InputStream {
  private final S3Client s3;
  private final Path file;
  private final long until;
  private long offset;
  private long left;
  private @Nullable String tag;
  private ResponseInputStream<GetObjectResponse> in;

  Download(S3Client s3, Path file, long from, long until) throws IOException {
    this.s3 = s3;
    this.file = file;
    this.until = until;
    offset = from;
    in = open();
  }

  private ResponseInputStream<GetObjectResponse> open() throws IOException {
    String range =
        offset == 0 && until == Long.MAX_VALUE
            ? null
            : "bytes=" + offset + "-" + (until == Long.MAX_VALUE ? "" : until - 1);
    ResponseInputStream<GetObjectResponse> opened =
        call(
            file,
            () ->
                s3.getObject(
                    request ->
                        request.bucket(bucket(file)).key(key(file)).range(range).ifMatch(tag)));
    tag = opened.response().eTag();
    left = opened.response().contentLength();
    return opened;
  }

  @Override
  public int read(byte[] into, int from, int count) throws IOException {
    for (int attempt = 1; left > 0; attempt++) {
      try {
        int read = in.read(into, from, count);
        if (read < 0) {
          throw new IOException("The download of " + file + " has broken off.");
        }
        offset += read;
        left -= read;
        return read;
      } catch (IOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
        in.abort();
        in = open();
      } catch (SdkException e) {
        throw new IOException(e);
      }
    }
    return -1;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
  }

  /** Closing would read the rest. */
  @Override
  public void close() throws IOException {
    if (left > 0) {
      in.abort();
    } else {
      in.close();
    }
  }
}
