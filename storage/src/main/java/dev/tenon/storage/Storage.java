package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The storage port, over file systems and S3. Every path is checked against the roots, through
 * links too, at the moment that it is used. A {@link Path} whose first name is {@code s3:} stands
 * for a bucket and a key.
 */
public final class Storage {
  private static final Volume DISK = new Disk();
  private static S3Settings s3Settings = S3Settings.USUAL;
  private static @Nullable Volume s3;

  private final List<Path> roots;
  private final boolean unbounded;
  private final Traffic traffic = new Traffic();
  private final Function<Path, Volume> volumes;

  /** On the disks, and on S3 as {@link #useS3} has set it up. */
  public Storage(List<Path> roots) {
    this(roots, path -> isS3(path) ? s3() : DISK);
  }

  /** The function gives the volume that a path lies on. */
  public Storage(List<Path> roots, Function<Path, Volume> volumes) {
    this.volumes = volumes;
    this.roots = roots.stream().map(Storage::real).toList();
    unbounded = this.roots.containsAll(Stream.of(File.listRoots()).map(File::toPath).toList());
  }

  /** The bytes that have passed through one instance. */
  public static final class Traffic {
    public final LongAdder read = new LongAdder();
    public final LongAdder written = new LongAdder();
  }

  public Traffic traffic() {
    return traffic;
  }

  /** For a command that runs with its own user's rights. */
  public static Storage anywhere() {
    return new Storage(Stream.of(File.listRoots()).map(File::toPath).toList());
  }

  /** For the whole process. Nothing connects before the first S3 path is used. */
  public static synchronized void useS3(S3Settings settings) {
    s3 = s3 != null && settings.equals(s3Settings) ? s3 : null;
    s3Settings = settings;
  }

  private static synchronized Volume s3() {
    s3 = s3 == null ? new Buckets(s3Settings) : s3;
    return s3;
  }

  private Volume volumeOf(Path path) {
    return volumes.apply(path);
  }

  public static boolean isS3(Path path) {
    return !path.isAbsolute() && path.startsWith("s3:");
  }

  /** Where a path leads, as far as it exists. */
  public static Path real(Path path) {
    if (isS3(path)) {
      if (!path.equals(path.normalize())) {
        throw badInput("%s has . or .. in it, which S3 does not follow; write it out.", path);
      }
      return path;
    }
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

  /** The entry itself, where it may be a link. */
  private Path entryInside(Path path) {
    return inside(requireNonNull(path.getParent())).resolve(path.getFileName());
  }

  /** Whether a path lies inside the roots. */
  public boolean reaches(Path path) {
    return unbounded || roots.stream().anyMatch(real(path)::startsWith);
  }

  public boolean exists(Path path) {
    try {
      return volumeOf(path).exists(inside(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isFolder(Path path) {
    try {
      return volumeOf(path).isFolder(inside(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public InputFile describe(Path file) throws IOException {
    Optional<InputFile> found = find(file);
    if (found.isEmpty()) {
      checkName(file);
    }
    return found.orElseThrow(() -> badInput("%s does not exist; check the path.", file));
  }

  /** Java reads bytes that are no UTF-8 as U+FFFD, and the name then leads elsewhere. */
  public void checkName(Path path) {
    if (path.toString().indexOf('\uFFFD') >= 0 && !exists(path)) {
      throw badInput("%s has a name that is not UTF-8; rename it.", path);
    }
  }

  public Optional<InputFile> find(Path file) throws IOException {
    return volumeOf(file)
        .find(inside(file))
        .map(found -> new InputFile(file.toString(), found.size(), found.modified(), found.tag()));
  }

  /** Refuses a file that is not as it was listed. */
  public void checkUnchanged(InputFile file) throws IOException {
    if (!describe(file.toPath()).equals(file)) {
      throw file.changed();
    }
  }

  /**
   * The JVM's error for reading a mapped file past its end names no file. This finds the one that
   * has shrunk, and else returns the error.
   */
  public InternalError blame(InternalError fault, List<InputFile> mapped) throws IOException {
    for (InputFile file : mapped) {
      checkUnchanged(file);
    }
    return fault;
  }

  /** A folder's entries by name; none if it does not exist. */
  public List<Path> list(Path folder) throws IOException {
    return List.copyOf(entries(folder).keySet());
  }

  public SortedMap<Path, Volume.Entry> entries(Path folder) throws IOException {
    SortedMap<Path, Volume.Entry> entries = new TreeMap<>();
    volumeOf(folder)
        .list(inside(folder))
        .forEach((name, entry) -> entries.put(folder.resolve(name), entry));
    return entries;
  }

  FileChannel openLocally(Path file) throws IOException {
    return volumeOf(file).openLocally(inside(file));
  }

  public InputStream read(Path file) throws IOException {
    return read(file, 0);
  }

  public InputStream read(Path file, long from) throws IOException {
    return new ProxyInputStream(volumeOf(file).read(inside(file), from, Long.MAX_VALUE)) {
      @Override
      protected void afterRead(int count) {
        traffic.read.add(Math.max(0, count));
      }
    };
  }

  /** A file from an offset on, for a reader that expects to stop near another. */
  public InputStream stream(InputFile file, long from, long until) throws IOException {
    return isRemote(file.toPath())
        ? new PiecewiseStream(this, file, from, until)
        : read(file.toPath(), from);
  }

  /** Whether each read is a request to another machine. */
  public boolean isRemote(Path path) {
    return volumeOf(path).isRemote();
  }

  /** The bytes that can still be written under a folder, as far as that is known. */
  public long freeSpace(Path folder) throws IOException {
    return volumeOf(folder).freeSpace(inside(folder));
  }

  /** Where a staged file lies on this machine. */
  public Path localPath(Path staged) {
    return volumeOf(staged).local(inside(staged));
  }

  /** Fills the start of an array from an offset in a file. */
  public void read(Path file, long from, byte[] into, int length) throws IOException {
    read(file, from, into, 0, length);
  }

  void read(Path file, long from, byte[] into, int at, int length) throws IOException {
    if (length > 0) {
      try (InputStream in = volumeOf(file).read(inside(file), from, from + length)) {
        IOUtils.readFully(in, into, at, length);
        traffic.read.add(length);
      }
    }
  }

  public byte[] readAll(Path file) throws IOException {

    try (InputStream in = read(file)) {
      return in.readAllBytes();
    }
  }

  public <T> Optional<T> readJson(Path file, Class<T> type) throws IOException {
    try {
      return Optional.of(Json.parse(new String(readAll(file), UTF_8), type));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /**
   * Makes a staged file, which only this process is sure to see until it is published. On a file
   * system its folder must exist, so deleting that fences its writers.
   */
  public OutputStream create(Path file) throws IOException {
    return new ProxyOutputStream(volumeOf(file).create(inside(file))) {
      @Override
      protected void afterWrite(int count) {
        traffic.written.add(count);
      }
    };
  }

  /**
   * Makes a folder, if it is absent, in one that exists. On S3 it shows only once something is
   * published in it.
   */
  public Path createFolder(Path folder) throws IOException {
    volumeOf(folder).createFolder(inside(folder));
    return folder;
  }

  /** Makes a folder and its parents, so that they outlast a power cut. */
  public void createFolders(Path folder) throws IOException {
    volumeOf(folder).createFolders(inside(folder));
  }

  /** Forces a file's content, or a folder's entries, to disk. */
  public void force(Path path) throws IOException {
    volumeOf(path).force(inside(path));
  }

  /** Gives a file a second name, whole or not at all. False if that name is taken. */
  public boolean publish(Path staged, Path target) throws IOException {
    return volumeOf(target).publish(inside(staged), inside(target));
  }

  /** Publishes a small file durably, through a staging folder. False if the name is taken. */
  public boolean publish(String text, Path staging, Path target) throws IOException {
    return publish(Bytes.of(text), staging, target);
  }

  public boolean publish(Slice content, Path staging, Path target) throws IOException {
    return put(content, staging, target, false);
  }

  /** Puts a small file in another's place, in one step. */
  public void replace(String text, Path staging, Path target) throws IOException {
    put(Bytes.of(text), staging, target, true);
  }

  private boolean put(Slice content, Path staging, Path target, boolean replace)
      throws IOException {
    Path staged = staging.resolve(UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = create(staged)) {
        out.write(content.array, content.offset, content.length);
      }
      force(staged);
      if (replace) {
        volumeOf(target).replace(inside(staged), entryInside(target));
      }
      boolean first = replace || publish(staged, target);
      force(requireNonNull(target.getParent()));
      return first;
    } finally {
      delete(staged);
    }
  }

  /**
   * Renames a file or a folder that is not {@link #isRemote remote}. False if a folder with content
   * has the new name.
   */
  public boolean move(Path from, Path to) throws IOException {
    return volumeOf(to).move(entryInside(from), entryInside(to));
  }

  /** Deletes a file, a link itself, or a folder that is empty. Anything else stays. */
  public void delete(Path path) throws IOException {
    volumeOf(path).delete(entryInside(path));
  }

  public void deleteTree(Path path) throws IOException {
    volumeOf(path).deleteTree(entryInside(path));
  }

  /**
   * Deletes a folder of Tenon's own, in which attempts that have lost their lease may still work.
   * On a file system none of their writes succeeds after this has begun.
   */
  public void revoke(Path folder) throws IOException {
    volumeOf(folder).revoke(entryInside(folder));
  }

  /**
   * Deletes a file unless the permit, a folder, has been {@link #revoke revoked}. So an attempt
   * that wakes from a long pause cannot delete what has since taken the name. On S3 the check comes
   * just before the deletion.
   */
  public void deleteWhile(Path file, Path permit) throws IOException {
    volumeOf(file).deleteWhile(entryInside(file), inside(permit));
  }
}
