package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when it was listed.
 *
 * @param modified epoch milliseconds
 * @param tag the ETag of an object on S3. A file on a disk has none, and nor has a description that
 *     a release stored.
 */
public record InputFile(String path, long size, long modified, @Nullable String tag) {
  public InputFile(String path, long size, long modified) {
    this(path, size, modified, null);
  }

  /** Where both have a tag it decides, since S3 keeps times in whole seconds only. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof InputFile other
        && path.equals(other.path)
        && size == other.size
        && ((tag != null && other.tag != null)
            ? tag.equals(other.tag)
            : modified == other.modified);
  }

  @Override
  public int hashCode() {
    return Objects.hash(path, size);
  }

  public Path toPath() {
    return Path.of(path);
  }

  /** The refusal of a file that is no longer what was read. */
  public TenonException changed() {
    return badInput(
        "%s has changed since it was first read; run the job again with --overwrite once the file"
            + " is complete.",
        path);
  }
}
