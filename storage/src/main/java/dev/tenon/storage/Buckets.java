package dev.tenon.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * S3 as a volume. A staged file lies in this machine's temporary folder, and publishing it is a
 * conditional upload.
 */
final class Buckets implements Volume {
  private final S3Client s3;
  private final ObjectNames objects;
  private final Uploads uploads;
  private final Disk disk = new Disk();
  private final StagingFolder staging = StagingFolder.OWN;

  Buckets(S3Settings settings) {
    s3 = S3.connect(settings);
    objects = new ObjectNames(s3);
    uploads = new Uploads(s3, objects);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public long freeSpace(Path folder) {
    return Long.MAX_VALUE;
  }

  @Override
  public Path local(Path path) {
    return staging.path.resolve(Storage.real(path));
  }

  private boolean staged(Path path) {
    return Files.isRegularFile(local(path));
  }

  @Override
  public boolean exists(Path path) throws IOException {
    return find(path).isPresent() || isFolder(path);
  }

  @Override
  public boolean isFolder(Path path) throws IOException {
    return path.getNameCount() > 1 && objects.anyUnder(path);
  }

  @Override
  public Optional<InputFile> find(Path file) throws IOException {
    return staged(file) ? disk.find(local(file)) : objects.head(file);
  }

  @Override
  public Map<String, Entry> list(Path folder) throws IOException {
    return objects.list(folder);
  }

  @Override
  public InputStream read(Path file, long from, long until) throws IOException {
    return staged(file) ? disk.read(local(file), from, until) : new Download(s3, file, from, until);
  }

  /** The copy has no name, so its space is freed with its last mapping. */
  @Override
  public FileChannel openLocally(Path file) throws IOException {
    if (staged(file)) {
      return disk.openLocally(local(file));
    }
    Path copy = staging.path.resolve(UUID.randomUUID().toString());
    staging.open();
    try (InputStream in = read(file, 0, Long.MAX_VALUE)) {
      Files.copy(in, copy);
      return disk.openLocally(copy);
    } finally {
      disk.delete(copy);
    }
  }

  @Override
  public OutputStream create(Path file) throws IOException {
    return staging.create(local(file), disk);
  }

  @Override
  public void createFolder(Path folder) {}

  @Override
  public void createFolders(Path folder) throws IOException {
    if (!isFolder(folder)) {
      objects.mark(folder);
    }
  }

  /** An upload is durable once it is answered. */
  @Override
  public void force(Path path) {}

  @Override
  public boolean publish(Path staged, Path target) throws IOException {
    Path spare = staged.resolveSibling(UUID.randomUUID() + ".tmp");
    InputFile stored = staged(staged) ? null : objects.head(staged).orElse(null);
    if (stored != null && stored.size() > Uploads.PART_BYTES) {
      return uploads.putIfAbsent(new Uploads.Stored(stored), target, spare);
    }
    try (FileChannel content = openLocally(staged)) {
      return uploads.putIfAbsent(new Uploads.Local(content), target, spare);
    }
  }

  @Override
  public boolean move(Path from, Path to) {
    throw new IllegalStateException("S3 cannot rename " + from);
  }

  @Override
  public void replace(Path staged, Path target) throws IOException {
    Path permit = requireNonNull(staged.getParent());
    if (!isFolder(permit)) {
      throw Volume.revoked(permit);
    }
    try (FileChannel content = openLocally(staged)) {
      uploads.put(content, target);
    }
  }

  @Override
  public void delete(Path path) throws IOException {
    if (staged(path)) {
      disk.delete(local(path));
      staging.prune(local(path));
    } else if (objects.head(path).isPresent()) {
      objects.delete(path, false);
    } else if (list(path).isEmpty()) {
      objects.delete(path, true);
    }
  }

  @Override
  public void deleteTree(Path path) throws IOException {
    disk.deleteTree(local(path));
    staging.prune(local(path));
    for (Map.Entry<String, Entry> entry : list(path).entrySet()) {
      if (entry.getValue().folder()) {
        deleteTree(path.resolve(entry.getKey()));
      }
      if (entry.getValue().file() != null) {
        objects.delete(path.resolve(entry.getKey()), false);
      }
    }
    delete(path);
  }

  /** Writers look for the folder before they publish. */
  @Override
  public void revoke(Path folder) throws IOException {
    deleteTree(folder);
  }

  @Override
  public void deleteWhile(Path file, Path permit) throws IOException {
    if (!isFolder(permit)) {
      throw Volume.revoked(permit);
    }
    objects.delete(file, false);
  }
}
