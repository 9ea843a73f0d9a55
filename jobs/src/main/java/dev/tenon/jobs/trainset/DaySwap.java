package dev.tenon.jobs.trainset;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.spi.Context;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.WholeFolder;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Callable;

/**
 * Moves finished days from where they were built into their folder, and takes days out of it. The
 * list of incoming days is stored first, so the next job completes a swap that was cut short.
 */
public final class DaySwap {
  private static final String LIST = "incoming.json";
  private static final String WORK = "swap-";
  private static final Set<String> OWN =
      Set.of(
          Output.STATE,
          Output.SUCCESS,
          Lineage.FILE,
          "_blocks",
          "_" + Output.REPORT,
          Unfinished.MARKER);

  private final Storage storage;
  private final Path out;
  private final Path state;
  private final Path list;
  private final Context context;

  /**
   * The days are their folders' names. Readers are refused meanwhile if they are the first, or if
   * any replaces an earlier one.
   */
  private record Incoming(List<String> days, boolean refusesReaders) {}

  public DaySwap(Storage storage, Path out, Context context) {
    this.storage = storage;
    this.out = out;
    this.context = context;
    state = out.resolve(BlockFolder.DAYS);
    list = state.resolve(LIST);
  }

  /** Claims the folder, and removes the days that a release has left half written. */
  void begin() throws IOException {
    boolean newest = Claims.isNewest(storage, state, context);
    List<Path> halves = new ArrayList<>();
    for (BuildRun day : BuildRun.under(storage, out)) {
      if (newest && !day.isFinished()) {
        halves.add(day.blocks().get(0).side());
      }
    }
    if (!halves.isEmpty()) {
      delete(halves, false);
    }
  }

  /** Whether days are being moved in, or were when their job ended. */
  public static boolean isUnderWay(Storage storage, Path out) {
    return storage.exists(out.resolve(BlockFolder.DAYS).resolve(LIST));
  }

  void completeEarlier() throws IOException {
    Optional<Incoming> cutShort = storage.readJson(list, Incoming.class);
    if (cutShort.isPresent()) {
      complete(cutShort.get(), permit());
    }
  }

  void refuseIfOvertaken() throws IOException {
    if (!Claims.isNewest(storage, state, context)) {
      throw Claims.overtaken(out);
    }
  }

  /** A folder through which all renames go. Making it revokes that of any other attempt. */
  private Path permit() throws IOException {
    Path own = state.resolve(WORK + UUID.randomUUID());
    storage.createFolders(own);
    context.confirmLease();
    for (Path other : storage.list(state)) {
      if (!other.equals(own) && other.getFileName().toString().startsWith(WORK)) {
        storage.revoke(other);
      }
    }
    return own;
  }

  void show(List<String> days) throws IOException {
    if (days.isEmpty()) {
      if (!storage.exists(out.resolve(Output.SUCCESS)) && !BuildRun.under(storage, out).isEmpty()) {
        storage.publish("", state, out.resolve(Output.SUCCESS));
      }
      return;
    }
    Path permit = permit();
    Incoming incoming =
        new Incoming(
            days,
            Unfinished.isMarked(storage, out)
                || BuildRun.under(storage, out).isEmpty()
                || days.stream().map(out::resolve).anyMatch(storage::exists));
    storage.replace(Json.of(incoming) + "\n", permit, list);
    complete(incoming, permit);
  }

  private void complete(Incoming incoming, Path permit) throws IOException {
    try {
      storage.deleteWhile(out.resolve(Output.SUCCESS), permit);
      if (incoming.refusesReaders()) {
        Unfinished.mark(storage, out, permit, BuildSpec.TYPE, context.jobKey());
      }
      for (String day : incoming.days()) {
        Output pending = BuildRun.pending(out, day);
        moveIn(
            BuildRun.find(storage, pending).orElseThrow(() -> Claims.lost(pending.folder())),
            day,
            permit);
        context.progress(0, 0);
      }
      storage.deleteWhile(out.resolve(Unfinished.MARKER), permit);
      storage.publish("", permit, out.resolve(Output.SUCCESS));
      storage.deleteWhile(list, permit);
    } catch (NoSuchFileException e) {
      throw storage.isFolder(permit)
          ? e
          : new IOException("Another job has taken over " + out + ".", e);
    }
    storage.revoke(permit);
  }

  private void moveIn(BuildRun built, String day, Path permit) throws IOException {
    if (!built.isFinished()) {
      throw Claims.lost(built.out());
    }
    Path folder = out.resolve(day);
    if (storage.isRemote(folder)) {
      Unfinished.mark(storage, folder, permit, BuildSpec.TYPE, context.jobKey());
      empty(folder, permit);
      copy(built, folder);
      storage.publish("", permit, folder.resolve(Output.SUCCESS));
      storage.deleteWhile(folder.resolve(Unfinished.MARKER), permit);
    } else {
      Path assembled = storage.createFolder(permit.resolve(day));
      copy(built, assembled);
      storage.publish("", permit, assembled.resolve(Output.SUCCESS));
      WholeFolder whole = whole(folder);
      whole.takeAway(permit);
      if (!whole.moveIn(assembled)) {
        throw Claims.lost(built.out());
      }
      whole.putBack();
    }
  }

  private WholeFolder whole(Path folder) {
    return new WholeFolder(
        storage, folder, state.resolve("aside-" + folder.getFileName()), DaySwap::isOwn);
  }

  private static boolean isOwn(String name) {
    return OWN.contains(name) || name.endsWith(OutputRun.EMPTY) || BlockName.of(name).isPresent();
  }

  /** On S3. The marker stays. */
  private void empty(Path folder, Path permit) throws IOException {
    storage.deleteWhile(folder.resolve(Output.SUCCESS), permit);
    for (Path entry : storage.list(folder)) {
      if (isOwn(entry.getFileName().toString()) && !entry.endsWith(Unfinished.MARKER)) {
        storage.deleteTree(entry);
      }
    }
  }

  /** Gives each file of a built day its name in a day's folder. */
  private void copy(BuildRun built, Path folder) throws IOException {
    BlockFolder from = built.blocks().get(0);
    BlockFolder to = BlockFolder.of(folder, true);
    Map<Path, Path> names = new LinkedHashMap<>();
    for (Block block : built.index()) {
      BlockName name = new BlockName(built.dataset(), block.partition(), block.number());
      names.put(from.data(block.partition(), block.id()), to.data(block.partition(), block.id()));
      names.put(from.meta(name), to.meta(name));
    }
    List<Path> others =
        new ArrayList<>(
            List.of(from.side().resolve(Lineage.FILE), built.output().manifest(BuildSpec.TYPE)));
    if (names.isEmpty()) {
      others.add(built.emptyFile(from));
    }
    others.addAll(built.records());
    others.forEach(file -> names.put(file, folder.resolve(from.side().relativize(file))));
    names.put(built.report(), to.ownReport());
    // Each parent comes before its children, and none is made above the day's folder, so a revoked
    // permit stays away.
    SortedSet<Path> folders =
        new TreeSet<>(built.outputPartitions().stream().map(to::metas).toList());
    folders.addAll(
        List.of(
            to.path(),
            folder.resolve(Output.STATE),
            folder.resolve(Output.STATE).resolve(built.name())));
    for (Path inner : folders) {
      storage.createFolder(inner);
    }
    ReadAhead.all(
        names.entrySet().stream()
            .<Callable<Boolean>>map(file -> () -> storage.publish(file.getKey(), file.getValue()))
            .toList());
    for (Path inner : folders) {
      storage.force(inner);
    }
  }

  /** Frees the days that were built out of sight, unless a later job may need them. */
  void tidy() throws IOException {
    if (!storage.exists(list) && Claims.isNewest(storage, state, context)) {
      storage.revoke(out.resolve(BuildRun.PENDING));
    }
  }

  /** Deletes some days. If that is all of them, readers are refused until the last is gone. */
  public void delete(List<Path> days, boolean all) throws IOException {
    refuseIfOvertaken();
    if (!all) {
      // The next job would otherwise bring the day back.
      completeEarlier();
    }
    Path permit = permit();
    boolean succeeded = storage.exists(out.resolve(Output.SUCCESS));
    storage.deleteWhile(out.resolve(Output.SUCCESS), permit);
    if (all) {
      Unfinished.mark(storage, out, permit, "deletion", context.jobKey());
    }
    for (Path day : days) {
      if (storage.isRemote(day)) {
        Unfinished.mark(storage, day, permit, "deletion", context.jobKey());
        empty(day, permit);
        storage.deleteWhile(day.resolve(Unfinished.MARKER), permit);
        storage.delete(day);
      } else {
        whole(day).takeAway(permit);
        whole(day).putBack();
      }
    }
    if (all) {
      storage.deleteWhile(out.resolve(Unfinished.MARKER), permit);
    } else if (succeeded) {
      storage.publish("", permit, out.resolve(Output.SUCCESS));
    }
    storage.revoke(permit);
  }
}
