package dev.tenon.records.storage;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * The calls to S3, by path. The SDK repeats a request that fails; a download that breaks off is
 * taken up here.
 */
final class ObjectCalls {
  private static final int ATTEMPTS = 6;
  private static final int PART_BYTES = 8 << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int TAKEN = 412;
  private static final int RACED = 409;

  private final S3Client s3;

  /**
   * Region, mode and credentials are all given, so that only the IAM role asks a metadata address.
   */
  ObjectCalls(S3Settings settings) {
    URI endpoint =
        settings.endpoint() != null
            ? settings.endpoint()
            : environment("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").map(URI::create).orElse(null);
    s3 =
        S3Client.builder()
            .region(
                Region.of(
                    settings.region() != null
                        ? settings.region()
                        : environment("AWS_REGION", "AWS_DEFAULT_REGION").orElse("us-east-1")))
            .defaultsMode(DefaultsMode.STANDARD)
            .credentialsProvider(
                settings.iamRole()
                    ? AwsCredentialsProviderChain.of(
                        ContainerCredentialsProvider.builder().build(),
                        InstanceProfileCredentialsProvider.create())
                    : AwsCredentialsProviderChain.of(
                        SystemPropertyCredentialsProvider.create(),
                        EnvironmentVariableCredentialsProvider.create()))
            .endpointOverride(endpoint)
            .forcePathStyle(endpoint != null)
            // Content-MD5 guards each upload. Checksums in a chunked trailer trip some servers.
            .requestChecksumCalculation(
                software.amazon.awssdk.core.checksums.RequestChecksumCalculation.WHEN_REQUIRED)
            .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
            .overrideConfiguration(
                config -> config.retryStrategy(retries -> retries.maxAttempts(ATTEMPTS)))
            .build();
  }

  private static Optional<String> environment(String... names) {
    return Stream.of(names)
        .map(System::getenv)
        .filter(value -> value != null && !value.isEmpty())
        .findFirst();
  }

  private static String bucket(Path path) {
    if (path.getNameCount() < 2) {
      throw badInput("An S3 path needs a bucket, as in s3://bucket/folder.");
    }
    return path.getName(1).toString();
  }

  private static String key(Path path) {
    return path.getNameCount() < 3 ? "" : path.subpath(2, path.getNameCount()).toString();
  }

  private static String prefix(Path folder) {
    return key(folder).isEmpty() ? "" : key(folder) + "/";
  }

  /** Throws {@link NoSuchFileException} for an object that is absent. */
  private static <T> T call(Path path, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (NoSuchBucketException e) {
      throw badInput("The bucket %s does not exist; create it, or check the path.", bucket(path));
    } catch (SdkException e) {
      int status = e instanceof S3Exception answered ? answered.statusCode() : 0;
      if (status == 404) {
        throw new NoSuchFileException(path.toString());
      }
      if (status == 403
          || status == 301
          || String.valueOf(e.getMessage()).startsWith("Unable to load credentials")) {
        throw new TenonException(
            ErrorCode.FORBIDDEN,
            "S3 does not let Tenon at "
                + path
                + "; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or --s3-iam-role, and"
                + " --s3-region.",
            e);
      }
      throw new IOException("S3 has failed for " + path + ": " + e.getMessage(), e);
    }
  }

  Optional<InputFile> head(Path file) throws IOException {
    try {
      return key(file).isEmpty()
          ? Optional.empty()
          : Optional.of(
                  call(
                      file,
                      () -> s3.headObject(request -> request.bucket(bucket(file)).key(key(file)))))
              .map(head -> described(file, head.contentLength(), head.lastModified()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /** In whole seconds, since a listing can be finer than a header. */
  private static InputFile described(Path file, long size, Instant modified) {
    return new InputFile(file.toString(), size, modified.getEpochSecond() * 1000);
  }

  boolean anyUnder(Path folder) throws IOException {
    return call(
                    folder,
                    () ->
                        s3.listObjectsV2(
                            request ->
                                request.bucket(bucket(folder)).prefix(prefix(folder)).maxKeys(1)))
                .contents()
                .size()
            > 0
        || key(folder).isEmpty();
  }

  Map<String, Storage.Entry> list(Path folder) throws IOException {
    Map<String, Storage.Entry> entries = new HashMap<>();
    int skip = prefix(folder).length();
    for (ListObjectsV2Response page :
        call(
            folder,
            () ->
                s3
                    .listObjectsV2Paginator(
                        request ->
                            request.bucket(bucket(folder)).prefix(prefix(folder)).delimiter("/"))
                    .stream()
                    .toList())) {
      page.commonPrefixes()
          .forEach(
              inner ->
                  entries.put(
                      inner.prefix().substring(skip, inner.prefix().length() - 1),
                      new Storage.Entry(true, null)));
      page.contents()
          .forEach(
              object ->
                  entries.put(
                      object.key().substring(skip),
                      new Storage.Entry(
                          false,
                          described(
                              folder.resolve(object.key().substring(skip)),
                              object.size(),
                              object.lastModified()))));
    }
    // The folder's own marker, and names that a path cannot hold.
    entries.keySet().removeAll(Set.of("", ".", ".."));
    return entries;
  }

  InputStream get(Path file, long from, long until) throws IOException {
    return new Download(file, from, until);
  }

  private final class Download extends InputStream {
    private final Path file;
    private final long until;
    private long offset;
    private long left;
    private @Nullable String tag;
    private ResponseInputStream<GetObjectResponse> in;

    Download(Path file, long from, long until) throws IOException {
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

  /** False if the object must be new, and is not. */
  boolean put(FileChannel content, Path target, boolean mustBeNew) throws IOException {
    String condition = mustBeNew ? "*" : null;
    for (int attempt = 1; ; attempt++) {
      try {
        if (content.size() > PART_BYTES) {
          putInParts(content, target, condition);
        } else {
          byte[] body = part(content, 0, content.size());
          call(
              target,
              () ->
                  s3.putObject(
                      request ->
                          request
                              .bucket(bucket(target))
                              .key(key(target))
                              .ifNoneMatch(condition)
                              .contentMD5(Md5Utils.md5AsBase64(body)),
                      RequestBody.fromBytes(body)));
        }
        return true;
      } catch (IOException e) {
        int status = e.getCause() instanceof S3Exception answered ? answered.statusCode() : 0;
        if (status == TAKEN) {
          return false;
        }
        if (status != RACED || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private void putInParts(FileChannel content, Path target, @Nullable String condition)
      throws IOException {
    String upload =
        call(
                target,
                () ->
                    s3.createMultipartUpload(
                        request -> request.bucket(bucket(target)).key(key(target))))
            .uploadId();
    try {
      long size = Math.max(PART_BYTES, content.size() / MAX_PARTS + 1);
      List<CompletedPart> parts = new ArrayList<>();
      for (long from = 0; from < content.size(); from += size) {
        int number = parts.size() + 1;
        byte[] body = part(content, from, Math.min(size, content.size() - from));
        parts.add(
            CompletedPart.builder()
                .partNumber(number)
                .eTag(
                    call(
                            target,
                            () ->
                                s3.uploadPart(
                                    request ->
                                        request
                                            .bucket(bucket(target))
                                            .key(key(target))
                                            .uploadId(upload)
                                            .partNumber(number)
                                            .contentMD5(Md5Utils.md5AsBase64(body)),
                                    RequestBody.fromBytes(body)))
                        .eTag())
                .build());
      }
      call(
          target,
          () ->
              s3.completeMultipartUpload(
                  request ->
                      request
                          .bucket(bucket(target))
                          .key(key(target))
                          .uploadId(upload)
                          .ifNoneMatch(condition)
                          .multipartUpload(all -> all.parts(parts))));
    } catch (IOException | RuntimeException e) {
      try {
        s3.abortMultipartUpload(
            request -> request.bucket(bucket(target)).key(key(target)).uploadId(upload));
      } catch (SdkException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  private static byte[] part(FileChannel content, long from, long length) throws IOException {
    return Channels.newInputStream(content.position(from)).readNBytes((int) length);
  }

  /** An empty object that makes a folder exist, as S3's own console does. */
  void mark(Path folder) throws IOException {
    call(
        folder,
        () ->
            s3.putObject(
                request -> request.bucket(bucket(folder)).key(prefix(folder)),
                RequestBody.empty()));
  }

  void delete(Path path, boolean folder) throws IOException {
    call(
        path,
        () ->
            s3.deleteObject(
                request -> request.bucket(bucket(path)).key(folder ? prefix(path) : key(path))));
  }
}
