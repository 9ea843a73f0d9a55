package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;
import static dev.tenon.storage.S3.ATTEMPTS;
import static dev.tenon.storage.S3.call;
import static dev.tenon.storage.S3Paths.bucket;
import static dev.tenon.storage.S3Paths.key;

import dev.tenon.api.TenonException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** Writes objects whole or not at all, large ones in parts. */
final class Uploads {
  static final int PART_BYTES = 8 << 20;
  private static final int COPIED_PART_BYTES = 256 << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int TAKEN = 412;
  private static final int RACED = 409;

  private static final int NOT_IMPLEMENTED = 501;

  private final S3Client s3;
  private final ObjectNames objects;

  /** The ways of uploading in which a bucket has been seen to keep a first upload. */
  private final Set<Way> proven = ConcurrentHashMap.newKeySet();

  private record Way(String bucket, boolean inParts) {}

  /** What an object is made from. */
  sealed interface Content {
    long size() throws IOException;
  }

  record Local(FileChannel file) implements Content {
    @Override
    public long size() throws IOException {
      return file.size();
    }
  }

  /** A large object, whose parts the store copies by itself. */
  record Stored(InputFile object) implements Content {
    @Override
    public long size() {
      return object.size();
    }
  }

  Uploads(S3Client s3, ObjectNames objects) {
    this.s3 = s3;
    this.objects = objects;
  }

  void put(FileChannel content, Path target) throws IOException {
    put(new Local(content), content.size(), target, null, content.size() > PART_BYTES);
  }

  /** False if the object exists. The spare name is free for a trial of the store. */
  boolean putIfAbsent(Content content, Path target, Path spare) throws IOException {
    Way way = new Way(bucket(target), content.size() > PART_BYTES);
    if (!proven.contains(way)) {
      prove(way, content, spare);
      proven.add(way);
    }
    return put(content, content.size(), target, "*", way.inParts());
  }

  /**
   * Some stores accept the condition and ignore it, and a second upload would then replace a block.
   */
  private void prove(Way way, Content content, Path spare) throws IOException {
    long size = Math.min(1, content.size());
    put(content, size, spare, "*", way.inParts());
    boolean replaced = put(content, size, spare, "*", way.inParts());
    objects.delete(spare, false);
    if (replaced) {
      throw unconditional(spare);
    }
  }

  private static TenonException unconditional(Path target) {
    return badInput(
        "The store of the bucket %s does not honour If-None-Match on uploads, without which a"
            + " published block could be replaced; upgrade it, or write to another store or a"
            + " disk.",
        bucket(target));
  }

  private boolean put(
      Content content, long length, Path target, @Nullable String condition, boolean inParts)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        if (inParts) {
          putInParts(content, length, target, condition);
        } else {
          byte[] body = part(((Local) content).file(), 0, length);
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
        if (status == NOT_IMPLEMENTED && condition != null) {
          throw unconditional(target);
        }
        if (status != RACED || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private void putInParts(Content content, long length, Path target, @Nullable String condition)
      throws IOException {
    String upload =
        call(
                target,
                () ->
                    s3.createMultipartUpload(
                        request -> request.bucket(bucket(target)).key(key(target))))
            .uploadId();
    try {
      long size =
          Math.max(
              content instanceof Stored ? COPIED_PART_BYTES : PART_BYTES, length / MAX_PARTS + 1);
      List<CompletedPart> parts = new ArrayList<>();
      for (long from = 0; from < length; from += size) {
        int number = parts.size() + 1;
        String tag = putPart(content, from, Math.min(size, length - from), target, upload, number);
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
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

  /** Returns the part's ETag. */
  private String putPart(
      Content content, long from, long length, Path target, String upload, int number)
      throws IOException {
    if (content instanceof Stored stored) {
      Path source = stored.object().toPath();
      return call(
              target,
              () ->
                  s3.uploadPartCopy(
                      request ->
                          request
                              .sourceBucket(bucket(source))
                              .sourceKey(key(source))
                              .copySourceRange("bytes=" + from + "-" + (from + length - 1))
                              .destinationBucket(bucket(target))
                              .destinationKey(key(target))
                              .uploadId(upload)
                              .partNumber(number)))
          .copyPartResult()
          .eTag();
    }
    byte[] body = part(((Local) content).file(), from, length);
    return call(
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
        .eTag();
  }

  private static byte[] part(FileChannel content, long from, long length) throws IOException {
    return Channels.newInputStream(content.position(from)).readNBytes((int) length);
  }
}
