package dev.tenon.records.storage;

import static dev.tenon.records.storage.S3.ATTEMPTS;
import static dev.tenon.records.storage.S3.bucket;
import static dev.tenon.records.storage.S3.call;
import static dev.tenon.records.storage.S3.key;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** Writes objects whole or not at all, large ones in parts. */
final class Uploads {
  private static final int PART_BYTES = 8 << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int TAKEN = 412;
  private static final int RACED = 409;

  private final S3Client s3;

  Uploads(S3Client s3) {
    this.s3 = s3;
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
}
