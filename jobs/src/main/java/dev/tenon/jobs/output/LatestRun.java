package dev.tenon.jobs.output;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Limits;
import dev.tenon.formats.block.Output;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the run of a task. It keeps the latest manifest, since one can list many thousands of
 * files.
 */
public final class LatestRun<M> {
  private final String kind;
  private final int version;
  private final Class<M> type;
  private final Function<M, String> nameOf;
  private volatile @Nullable M latest;

  /**
   * It reads the manifests of a kind of job, up to a version. The function gives the name of a
   * manifest's run.
   */
  public LatestRun(String kind, int version, Class<M> type, Function<M, String> nameOf) {
    this.kind = kind;
    this.version = version;
    this.type = type;
    this.nameOf = nameOf;
  }

  /** The run of this name is the one that the output holds, or is still to replace that. */
  public M manifest(Storage storage, Output output, String name) throws IOException {
    Path folder = output.state().resolve(Limits.name("run", name));
    M known = latest;
    // In this order, since a replacement moves the manifest from the one place to the other.
    for (Path file :
        List.of(OwningRun.waitingManifest(folder, output.manifest(kind)), output.manifest(kind))) {
      if (!isOf(known, name) && storage.isFolder(output.state())) {
        known = OutputRun.readManifest(storage, output, file, version, type).orElse(null);
      }
    }
    if (!isOf(known, name) || !storage.exists(folder)) {
      throw Claims.lost(output.folder());
    }
    latest = known;
    return requireNonNull(known);
  }

  private boolean isOf(@Nullable M manifest, String name) {
    return manifest != null && nameOf.apply(manifest).equals(name);
  }
}
