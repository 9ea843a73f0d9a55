package dev.tenon.records.storage;

import static dev.tenon.api.TenonException.badInput;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A file system with hard links. */
final class Disk implements Volume {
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
  public Map<String, Storage.Entry> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.collect(
          Collectors.toMap(
              entry -> entry.getFileName().toString(),
              entry -> Storage.Entry.UNKNOWN,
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
    }
  }

  @Override
  public void createFolders(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !isFolder(folder)) {
      createFolders(parent);
      try {
        createFolder(folder);
      } catch (AccessDeniedException e) {
        throw badInput("%s may not be written by this user; choose another --out.", parent);
      }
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
    }
  }

  @Override
  public void replace(Path staged, Path target) throws IOException {
    Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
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
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (String name : list(path).keySet()) {
        deleteTree(path.resolve(name));
      }
    }
    delete(path);
  }
}
