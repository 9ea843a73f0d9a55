package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A file system with hard links. */
final class Disk implements Volume {
  /** How FAT, SMB, FUSE mounts of buckets, and a folder of several mounts refuse a link. */
  private static final Set<String> NO_LINKS =
      Set.of(
          "Operation not permitted",
          "Operation not supported",
          "Function not implemented",
          "Invalid cross-device link");

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public long freeSpace(Path folder) throws IOException {
    return Files.getFileStore(folder).getUsableSpace();
  }

  @Override
  public Path local(Path staged) {
    return staged;
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(path);
  }

  @Override
  public boolean isFolder(Path path) {
    return Files.isDirectory(path);
  }

  @Override
  public Optional<InputFile> find(Path file) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      if (!found.isRegularFile()) {
        throw badInput(
            "%s is no regular file; Tenon reads its input twice, so save it to a file first.",
            file);
      }
      return Optional.of(
          new InputFile(file.toString(), found.size(), found.lastModifiedTime().toMillis()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public Map<String, Entry> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.collect(
          Collectors.toMap(
              entry -> entry.getFileName().toString(),
              entry -> Entry.UNKNOWN,
              (one, other) -> one));
    } catch (NoSuchFileException e) {
      return Map.of();
    }
  }

  @Override
  public InputStream read(Path file, long from, long until) throws IOException {
    return Channels.newInputStream(openLocally(file).position(from));
  }

  @Override
  public FileChannel openLocally(Path file) throws IOException {
    try {
      return FileChannel.open(file);
    } catch (AccessDeniedException e) {
      throw badInput("%s may not be read by this user; change its permissions.", file);
    }
  }

  @Override
  public OutputStream create(Path file) throws IOException {
    return Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
  }

  @Override
  public void createFolder(Path folder) throws IOException {
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (!isFolder(folder)) {
        throw badInput("%s is a file where Tenon needs a folder; choose another --out.", folder);
      }
    } catch (AccessDeniedException e) {
      throw badInput(
          "%s may not be written by this user; choose another --out.",
          folder.toAbsolutePath().getParent());
    }
  }

  @Override
  public void createFolders(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !isFolder(folder)) {
      createFolders(parent);
      createFolder(folder);
      force(parent);
    }
  }

  @Override
  public void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  @Override
  public boolean publish(Path staged, Path target) throws IOException {
    try {
      Files.createLink(target, staged);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (AccessDeniedException | NoSuchFileException e) {
      throw e;
    } catch (FileSystemException e) {
      if (!NO_LINKS.contains(String.valueOf(e.getReason()))) {
        throw e;
      }
      throw badInput(
          "%s lies on a file system that cannot make a hard link to it (%s), which is how Tenon"
              + " publishes a file whole; choose a local disk, NFS or an s3:// path.",
          target, e.getReason());
    }
  }

  @Override
  public void replace(Path staged, Path target) throws IOException {
    Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public boolean move(Path from, Path to) throws IOException {
    try {
      replace(from, to);
      return true;
    } catch (FileSystemException e) {
      if (isFolder(from) && isFolder(to) && !list(to).isEmpty()) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void delete(Path path) throws IOException {
    try {
      Files.deleteIfExists(path);
    } catch (DirectoryNotEmptyException e) {
      // What is still in it belongs to someone else.
    }
  }

  @Override
  public void deleteTree(Path path) throws IOException {
    // For a file, this takes one call to the system where the rest takes three.
    if (path.toFile().delete()) {
      return;
    }
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (String name : list(path).keySet()) {
        deleteTree(path.resolve(name));
      }
    }
    delete(path);
  }

  /** One rename takes all its paths away. Deleting entry by entry would lose to a busy writer. */
  @Override
  public void revoke(Path folder) throws IOException {
    Path moved = folder.resolveSibling(folder.getFileName() + ".revoked");
    deleteTree(moved);
    try {
      Files.move(folder, moved, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      return;
    }
    deleteTree(moved);
  }

  /** The file leaves through the permit, so the check and the deletion are one rename. */
  @Override
  public void deleteWhile(Path file, Path permit) throws IOException {
    Path moved = permit.resolve(UUID.randomUUID() + ".tmp");
    try {
      Files.move(file, moved, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      if (!isFolder(permit)) {
        throw Volume.revoked(permit);
      }
    }
    delete(moved);
  }
}
