package dev.tenon.records.storage;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.records.Bytes;
import dev.tenon.records.Slice;
import java.io.File;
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
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The storage port, on a file system. Every path is checked against the roots, through links too,
 * at the moment that it is used.
 */
public final class Storage {
  private final List<Path> roots;
  private final boolean unbounded;

  public Storage(List<Path> roots) {
    this.roots = roots.stream().map(Storage::real).toList();
    unbounded = this.roots.containsAll(Stream.of(File.listRoots()).map(File::toPath).toList());
  }

  /** For a command that runs with its own user's rights. */
  public static Storage anywhere() {
    return new Storage(Stream.of(File.listRoots()).map(File::toPath).toList());
  }

  /** Where a path leads, as far as it exists. */
  public static Path real(Path path) {
    Path absolute = path.toAbsolutePath();
    try {
      return absolute.toRealPath();
    } catch (IOException e) {
      Path parent = absolute.getParent();
      Path next =
          parent == null ? absolute : real(parent).resolve(absolute.getFileName()).normalize();
      // After a ".." over a name that does not exist, this one may exist, and be a link.
      return next.equals(absolute) || !Files.exists(next) ? next : real(next);
    }
  }

  private Path inside(Path path) {
    if (unbounded) {
      return path;
    }
    Path real = real(path);
    if (roots.stream().noneMatch(real::startsWith)) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          path
              + " lies outside the worker's roots "
              + roots
              + "; start the worker with a --root that holds it.");
    }
    return real;
  }

  /** Whether a path lies inside the roots. */
  public boolean reaches(Path path) {
    return unbounded || roots.stream().anyMatch(real(path)::startsWith);
  }

  public boolean exists(Path path) {
    return Files.exists(inside(path));
  }

  public boolean isFolder(Path path) {
    return Files.isDirectory(inside(path));
  }

  public InputFile describe(Path file) throws IOException {
    return find(file).orElseThrow(() -> badInput("%s does not exist; check the path.", file));
  }

  Optional<InputFile> find(Path file) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(inside(file), BasicFileAttributes.class);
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

  /** Refuses a file that is not as it was listed. */
  public void checkUnchanged(InputFile file) throws IOException {
    if (!describe(file.toPath()).equals(file)) {
      throw badInput(
          "%s has changed since it was first read; run the join again with --overwrite once the"
              + " file is complete.",
          file.path());
    }
  }

  /** A folder's entries by name; none if it does not exist. */
  public List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(inside(folder))) {
      return entries.map(entry -> folder.resolve(entry.getFileName())).sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  public FileChannel open(Path file) throws IOException {
    try {
      return FileChannel.open(inside(file));
    } catch (AccessDeniedException e) {
      throw badInput("%s may not be read by this user; change its permissions.", file);
    }
  }

  public InputStream read(Path file) throws IOException {
    return read(file, 0);
  }

  public InputStream read(Path file, long from) throws IOException {
    return Channels.newInputStream(open(file).position(from));
  }

  public byte[] readAll(Path file) throws IOException {
    return Files.readAllBytes(inside(file));
  }

  public <T> Optional<T> readJson(Path file, Class<T> type) throws IOException {
    try {
      return Optional.of(Json.parse(new String(readAll(file), UTF_8), type));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /** Makes a file in a folder that exists. Deleting that folder therefore fences its writers. */
  public OutputStream create(Path file) throws IOException {
    return Files.newOutputStream(inside(file), StandardOpenOption.CREATE_NEW);
  }

  /** Makes a folder, if it is absent, in one that exists. */
  public Path createFolder(Path folder) throws IOException {
    try {
      Files.createDirectory(inside(folder));
    } catch (FileAlreadyExistsException e) {
      if (!isFolder(folder)) {
        throw badInput("%s is a file where Tenon needs a folder; choose another --out.", folder);
      }
    }
    return folder;
  }

  /** Makes a folder and its parents, so that they outlast a power cut. */
  public void createFolders(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      createFolders(parent);
      try {
        createFolder(folder);
      } catch (AccessDeniedException e) {
        throw badInput("%s may not be written by this user; choose another --out.", parent);
      }
      forceUnchecked(parent);
    }
  }

  /** Forces a file's content, or a folder's entries, to disk. */
  public void force(Path path) throws IOException {
    forceUnchecked(inside(path));
  }

  private static void forceUnchecked(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Gives a staged file a second name, whole or not at all. False if that name is taken. */
  public boolean publish(Path staged, Path target) throws IOException {
    try {
      Files.createLink(inside(target), inside(staged));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  /** Publishes a small file durably, through a staging folder. False if the name is taken. */
  public boolean publish(String text, Path staging, Path target) throws IOException {
    return publish(Bytes.of(text), staging, target);
  }

  public boolean publish(Slice content, Path staging, Path target) throws IOException {
    Path staged = staging.resolve(UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = create(staged)) {
        out.write(content.array, content.offset, content.length);
      }
      force(staged);
      boolean first = publish(staged, target);
      force(requireNonNull(target.getParent()));
      return first;
    } finally {
      delete(staged);
    }
  }

  /** Puts a small file in another's place, in one step. */
  public void replace(String text, Path staging, Path target) throws IOException {
    Path staged = staging.resolve(UUID.randomUUID() + ".new");
    publish(text, staging, staged);
    Files.move(inside(staged), inside(target), StandardCopyOption.ATOMIC_MOVE);
    force(requireNonNull(target.getParent()));
  }

  /** Deletes a file, a link itself, or a folder that is empty. Anything else stays. */
  public void delete(Path path) throws IOException {
    try {
      Files.deleteIfExists(inside(requireNonNull(path.getParent())).resolve(path.getFileName()));
    } catch (DirectoryNotEmptyException e) {
      // What is still in it belongs to someone else.
    }
  }

  public void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : list(path)) {
        deleteTree(entry);
      }
    }
    delete(path);
  }
}
