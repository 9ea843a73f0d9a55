package dev.tenon.storage;

import static dev.tenon.storage.S3.call;
import static dev.tenon.storage.S3Paths.bucket;
import static dev.tenon.storage.S3Paths.key;
import static dev.tenon.storage.S3Paths.prefix;

import dev.tenon.api.TenonException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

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
              .map(head -> described(file, head.contentLength(), head.lastModified(), head.eTag()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (TenonException e) {
      if (e.getCause() instanceof S3Exception) {
        // The answer to HEAD has no body, so the store's reason takes another request.
        new Download(s3, file, 0, 1).close();
      }
      throw e;
    }
  }

  /** A listing can give a finer time than a header, and stores differ in where they quote a tag. */
  private static InputFile described(Path file, long size, Instant modified, @Nullable String tag) {
    return new InputFile(
        file.toString(), size, modified.getEpochSecond() * 1000, StringUtils.strip(tag, "\""));
  }

  /** A page may be empty although more follow, as where many objects were deleted. */
  boolean anyUnder(Path folder) throws IOException {
    return call(
            folder,
            () ->
                s3.listObjectsV2Paginator(
                        request -> request.bucket(bucket(folder)).prefix(prefix(folder)).maxKeys(1))
                    .contents()
                    .iterator()
                    .hasNext())
        || key(folder).isEmpty();
  }

  Map<String, Volume.Entry> list(Path folder) throws IOException {
    Map<String, Volume.Entry> entries = new HashMap<>();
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
      for (CommonPrefix inner : page.commonPrefixes()) {
        String name = S3Paths.name(inner.prefix().substring(skip, inner.prefix().length() - 1));
        entries.merge(name, new Volume.Entry(true, null), ObjectNames::both);
      }
      for (S3Object object : page.contents()) {
        // The folder's own marker has no name.
        if (object.key().length() > skip) {
          String name = S3Paths.name(object.key().substring(skip));
          entries.merge(
              name,
              new Volume.Entry(
                  false,
                  described(
                      folder.resolve(name), object.size(), object.lastModified(), object.eTag())),
              ObjectNames::both);
        }
      }
    }
    return entries;
  }

  private static Volume.Entry both(Volume.Entry one, Volume.Entry other) {
    return new Volume.Entry(true, one.file() == null ? other.file() : one.file());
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
