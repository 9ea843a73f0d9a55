package dev.tenon.jobs.output;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A folder of Parquet files on a disk, which readers see whole or not at all, since it comes and
 * goes by a rename.
 *
 * @param aside where the files of others that lie in it wait meanwhile. Nothing deletes them there.
 * @param isOwn tells the names that Tenon has written
 */
public record WholeFolder(Storage storage, Path folder, Path aside, Predicate<String> isOwn) {
  /** Of one side of a run. */
  static WholeFolder of(OutputRun<?> run, Path side) {
    return new WholeFolder(
        run.storage(),
        side,
        run.output().state().resolve("aside-" + side.getFileName()),
        name ->
            name.equals(run.dataset() + OutputRun.EMPTY)
                || name.equals(Lineage.FILE)
                || BlockName.of(name)
                    .filter(block -> block.dataset().equals(run.dataset()))
                    .isPresent());
  }

  public boolean hasData() throws IOException {
    return storage.isFolder(folder)
        && storage.list(folder).stream()
            .map(file -> file.getFileName().toString())
            .anyMatch(name -> name.endsWith(".parquet") && isOwn.test(name));
  }

  /** The folder leaves through the permit, so nothing happens once that has been revoked. */
  public void takeAway(Path permit) throws IOException {
    if (storage.isFolder(folder)) {
      setAside();
      storage.move(Storage.real(folder), permit.resolve(UUID.randomUUID().toString()));
    }
  }

  /** Gives an assembled folder this one's name. False if that has Tenon's files already. */
  public boolean moveIn(Path assembled) throws IOException {
    setAside();
    Path target = place();
    boolean moved = storage.move(assembled, target);
    storage.force(requireNonNull(target.getParent()));
    return moved;
  }

  /** The folder may be a link, which leads nowhere while the folder is away. */
  private Path place() throws IOException {
    return Storage.real(
        Files.isSymbolicLink(folder)
            ? folder.resolveSibling(Files.readSymbolicLink(folder))
            : folder);
  }

  private void setAside() throws IOException {
    for (Path entry : storage.list(folder)) {
      if (!isOwn.test(entry.getFileName().toString())) {
        storage.createFolders(aside);
        storage.move(entry, aside.resolve(entry.getFileName()));
      }
    }
  }

  public void putBack() throws IOException {
    if (storage.isRemote(folder)) {
      return;
    }
    if (Files.isSymbolicLink(folder) && !storage.exists(folder)) {
      storage.createFolders(place());
    }
    if (!storage.isFolder(aside)) {
      return;
    }
    for (Path entry : storage.list(aside)) {
      storage.createFolders(place());
      storage.move(entry, folder.resolve(entry.getFileName()));
    }
    storage.delete(aside);
  }
}
