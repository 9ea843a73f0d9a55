package dev.tenon.storage;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One kind of storage behind the port. Paths have been checked against the roots. */
public interface Volume {
  /**
   * What a listing tells of a name: that it is a folder, a file's description, or neither. On S3 it
   * can be both.
   */
  record Entry(boolean folder, @Nullable InputFile file) {
    static final Entry UNKNOWN = new Entry(false, null);
  }

  static Volume disk() {
    return new Disk();
  }

  /** Whether each read is a request to another machine. */
  boolean isRemote();

  /** {@link Long#MAX_VALUE} where there is no bound. */
  long freeSpace(Path folder) throws IOException;

  /** Where a staged file lies on this machine. */
  Path local(Path staged);

  boolean exists(Path path) throws IOException;

  boolean isFolder(Path path) throws IOException;

  /** A file's size and time, under the path as given. */
  Optional<InputFile> find(Path file) throws IOException;

  /**
   * A folder's entries by name, with a file's description where listing tells it; none if it does
   * not exist.
   */
  Map<String, Entry> list(Path folder) throws IOException;

  /** At least the bytes from one offset up to another, or to the file's end. */
  InputStream read(Path file, long from, long until) throws IOException;

  /** The file on this machine's disk, for mapping. */
  FileChannel openLocally(Path file) throws IOException;

  /** Makes a staged file, which other machines may not see until it is published. */
  OutputStream create(Path file) throws IOException;

  void createFolder(Path folder) throws IOException;

  void createFolders(Path folder) throws IOException;

  void force(Path path) throws IOException;

  boolean publish(Path staged, Path target) throws IOException;

  void replace(Path staged, Path target) throws IOException;

  /** Only where the volume is not remote. False if a folder with content has the new name. */
  boolean move(Path from, Path to) throws IOException;

  void delete(Path path) throws IOException;

  void deleteTree(Path path) throws IOException;

  /** Deletes a folder so that its writers fail from one moment on, as far as the volume can. */
  void revoke(Path folder) throws IOException;

  /** Deletes a file only while another folder exists, and throws if that is gone. */
  void deleteWhile(Path file, Path permit) throws IOException;

  static TenonException revoked(Path permit) {
    return new TenonException(
        ErrorCode.CONFLICT,
        permit + " is gone: another job or attempt has taken over this output.");
  }
}
