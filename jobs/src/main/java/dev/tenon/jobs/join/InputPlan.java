package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.spi.Context;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.join.KeyReader;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.records.Shape;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Listing;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Looks at a join's input, and decides its partitions and how it is shared out for reading. */
final class InputPlan {
  private static final long ONE_PARTITION_BYTES = 32 << 20;
  private static final long PARTITION_BYTES = 512 << 20;
  private static final int MAX_DEFAULT_PARTITIONS = 4096;
  private static final long SCAN_BYTES = 64 << 20;
  private static final int SCAN_FILES = 1000;

  private InputPlan() {}

  static Manifest of(Storage storage, JoinSpec spec, Context context) throws IOException {
    Listing leader = list(storage, spec, Side.LEADER);
    Listing follower = list(storage, spec, Side.FOLLOWER);
    Listing own = Side.LEADER.remote(spec) ? follower : leader;
    Map<String, String> sources = new TreeMap<>();
    int count = spec.partitions();
    for (Side side : Side.values()) {
      String name = Supply.sourceName(spec, side);
      if (name != null) {
        SourceView source = context.sources().show(name);
        if (count > 0 && count != source.spec().partitions()) {
          throw badInput(
              "The source %s has %d partition(s) where the join has %d; give both sides the same"
                  + " count.",
              name, source.spec().partitions(), count);
        }
        count = source.spec().partitions();
        sources.put(side.word(), source.id());
      }
    }
    boolean folders =
        sources.isEmpty()
            && (spec.role() == null ? pairByFolder(spec, leader, follower) : ownFolders(spec, own));
    // Two parties must come to the same count, which the sizes of their inputs would not give.
    count =
        count > 0
            ? count
            : spec.orKeys().isEmpty() && spec.role() == null
                ? defaultPartitions(leader.bytes() + follower.bytes())
                : 1;
    if (!sources.isEmpty() && count > 1 && !spec.orKeys().isEmpty()) {
      throw badInput("--or-key needs sources of one partition.");
    }
    List<Integer> partitions =
        folders
            ? List.copyOf(own.partitions().keySet())
            : IntStream.range(0, count).boxed().toList();
    // Beside a source, folders count if they are the source's partitions.
    Predicate<Listing> byFolder =
        side ->
            folders
                || (!sources.isEmpty()
                    && side.partitions().keySet().equals(Set.copyOf(partitions)));
    List<Manifest.Scan> scans = new ArrayList<>();
    List<InputFile> leaderFiles = shareOut(Side.LEADER, leader, byFolder.test(leader), scans);
    List<InputFile> followerFiles =
        shareOut(Side.FOLLOWER, follower, byFolder.test(follower), scans);
    return new Manifest(
        Manifest.VERSION,
        Manifest.RUN_PREFIX + UUID.randomUUID(),
        context.jobKey(),
        Json.of(spec),
        leaderFiles,
        followerFiles,
        sources,
        layout(storage, spec, leaderFiles, followerFiles),
        partitions,
        folders,
        scans);
  }

  private static Listing list(Storage storage, JoinSpec spec, Side side) throws IOException {
    if (Supply.sourceName(spec, side) != null || side.remote(spec)) {
      return new Listing(List.of(), new TreeMap<>());
    }
    Listing listing = Listing.of(storage, side.input(spec));
    Output out = new Output(Storage.real(Path.of(spec.out())));
    Path input = Storage.real(Path.of(side.input(spec)));
    if (Output.SIDES.stream()
        .map(out::blocks)
        .anyMatch(blocks -> blocks.startsWith(input) || input.startsWith(blocks))) {
      throw badInput(
          "The blocks under %s would be mixed with the %s's input %s; choose another --out.",
          spec.out(), side.word(), input);
    }
    OwnInput.refuse(storage, listing.files(), Output.of(spec).places(storage), Path.of(spec.out()));
    return listing;
  }

  private static boolean ownFolders(JoinSpec spec, Listing own) {
    int count = own.partitions().size();
    if (count == 0
        || !spec.orKeys().isEmpty()
        || (spec.partitions() > 0 && spec.partitions() != count)) {
      return false;
    }
    if (own.partitions().lastKey() != count - 1) {
      throw badInput(
          "The partition folders do not run from 0 without a gap; add the missing one, or pass"
              + " --partitions with another count to partition the input anew.");
    }
    return true;
  }

  private static boolean pairByFolder(JoinSpec spec, Listing leader, Listing follower) {
    Set<Integer> leaders = leader.partitions().keySet();
    Set<Integer> followers = follower.partitions().keySet();
    if (leaders.isEmpty() || followers.isEmpty() || !spec.orKeys().isEmpty()) {
      return false;
    }
    if (spec.partitions() > 0) {
      return leaders.equals(followers) && leaders.size() == spec.partitions();
    }
    for (Side side : Side.values()) {
      for (int partition : side.pick(leaders, followers)) {
        if (!side.pick(followers, leaders).contains(partition)) {
          throw badInput(
              "The partition folders differ: %s has %s and %s does not; add it, or pass"
                  + " --partitions to partition both sides anew.",
              side.input(spec),
              BlockName.partitionFolder(partition),
              side.pick(spec.follower(), spec.leader()));
        }
      }
    }
    return true;
  }

  /** A power of two, and at least four once there is enough to keep several cores busy. */
  static int defaultPartitions(long bytes) {
    if (bytes <= ONE_PARTITION_BYTES) {
      return 1;
    }
    return (int)
        Math.min(
            MAX_DEFAULT_PARTITIONS, Math.max(4, Long.highestOneBit(bytes / PARTITION_BYTES) * 2));
  }

  /** Adds a side's scans, and returns its files in the order that those number them. */
  private static List<InputFile> shareOut(
      Side side, Listing listing, boolean folders, List<Manifest.Scan> scans) {
    List<InputFile> files = new ArrayList<>();
    (folders ? listing.partitions() : Map.of(-1, listing.files()))
        .forEach(
            (partition, group) -> {
              int first = files.size();
              long bytes = 0;
              for (InputFile file : group) {
                if (files.size() > first
                    && (bytes + file.size() > SCAN_BYTES || files.size() - first == SCAN_FILES)) {
                  scans.add(new Manifest.Scan(side, first, files.size() - first, partition));
                  first = files.size();
                  bytes = 0;
                }
                files.add(file);
                bytes += file.size();
              }
              if (files.size() > first) {
                scans.add(new Manifest.Scan(side, first, files.size() - first, partition));
              }
            });
    return files;
  }

  /** A side with no content takes the other side's format. */
  static Layout layout(
      Storage storage, JoinSpec spec, List<InputFile> leaderFiles, List<InputFile> followerFiles)
      throws IOException {
    Optional<Shape> leader = new KeyReader(spec, Side.LEADER).firstShape(storage, leaderFiles);
    Optional<Shape> follower =
        new KeyReader(spec, Side.FOLLOWER).firstShape(storage, followerFiles);
    Shape empty =
        new Shape(leader.or(() -> follower).map(Shape::format).orElse(Format.TFRECORD), List.of());
    return new Layout(leader.orElse(empty), follower.orElse(empty));
  }
}
