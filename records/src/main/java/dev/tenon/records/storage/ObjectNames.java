package dev.tenon.records.storage;

import static dev.tenon.records.storage.S3.bucket;
import static dev.tenon.records.storage.S3.call;
import static dev.tenon.records.storage.S3.key;
import static dev.tenon.records.storage.S3.prefix;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** Which objects there are: looks them up, lists them as folders, and deletes them. */
final class ObjectNames {
  private final S3Client s3;

  ObjectNames(S3Client s3) {
    this.s3 = s3;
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
