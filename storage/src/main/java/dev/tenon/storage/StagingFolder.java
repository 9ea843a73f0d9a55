package dev.tenon.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The temporary folder in which this process stages files for S3. The process holds a lock in it,
 * so that the next one can tell the folder of one that was killed, and remove it.
 */
final class StagingFolder {
  static final StagingFolder OWN = new StagingFolder(Path.of(System.getProperty("java.io.tmpdir")));

  private static final String PREFIX = "tenon-s3-";
  private static final String LOCK = "lock";

  final Path path;
  private @Nullable FileChannel lock;

  StagingFolder(Path parent) {
    path = parent.resolve(PREFIX + UUID.randomUUID());
  }

  /** Makes the folder, for its owner alone. */
  synchronized void open() throws IOException {
    Files.createDirectories(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    if (lock != null) {
      return;
    }
    // Under another name until it is held, or another process would take it for abandoned.
    Path fresh = path.resolve(LOCK + ".new");
    lock = FileChannel.open(fresh, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    lock.lock();
    Files.move(fresh, path.resolve(LOCK));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(path.toFile())));
    try (DirectoryStream<Path> others =
        Files.newDirectoryStream(path.resolveSibling("."), PREFIX + "*")) {
      for (Path other : others) {
        if (!other.endsWith(path.getFileName()) && isAbandoned(other)) {
          FileUtils.deleteQuietly(other.toFile());
        }
      }
    }
  }

  private boolean isAbandoned(Path folder) {
    try (FileChannel theirs = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
      return Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(path))
          && theirs.tryLock() != null;
    } catch (IOException notOurs) {
      return false;
    }
  }

  synchronized OutputStream create(Path file, Disk disk) throws IOException {
    open();
    Files.createDirectories(file.getParent());
    return disk.create(file);
  }

  /** Removes the folders above a deleted file that it has left empty. */
  synchronized void prune(Path deleted) throws IOException {
    try {
      for (Path folder = deleted.getParent();
          folder != null && folder.startsWith(path) && !folder.equals(path);
          folder = folder.getParent()) {
        Files.deleteIfExists(folder);
      }
    } catch (DirectoryNotEmptyException inUse) {
      // So are those above it.
    }
  }
}
