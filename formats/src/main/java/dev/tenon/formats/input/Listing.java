package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.S3Paths;
import dev.tenon.storage.Storage;
import dev.tenon.storage.Volume;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The files that a file, a folder or a glob stands for, in path order.
 *
 * @param partitions the files of each {@code partition_NNNN} folder; empty if any file lies in none
 * @param root the folder that was named, or the one before a glob's first wildcard; null for a file
 */
public record Listing(
    List<InputFile> files, SortedMap<Integer, List<InputFile>> partitions, @Nullable Path root) {
  public static final Listing NONE = new Listing(List.of(), new TreeMap<>(), null);

  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
  private static final int MAX_DEPTH = 32;
  private static final int MAX_LOOKS = 5;

  /** Refuses the output of a job that has not finished. */
  public static Listing of(Storage storage, String input) throws IOException {
    Listing found = list(storage, input);
    // Only a listing that is the same before and after a look at the job is known to be whole.
    for (int looks = 1; !found.outputs().isEmpty(); looks++) {
      boolean open = false;
      for (Path side : found.outputs()) {
        open |= Unfinished.refuse(storage, side);
      }
      Listing again = list(storage, input);
      if (again.equals(found) || (open && again.files.size() > found.files.size())) {
        break;
      }
      if (looks == MAX_LOOKS) {
        throw badInput("%s keeps changing; wait for the job that writes it.", input);
      }
      found = again;
    }
    return found;
  }

  /**
   * The sides and days in which a job has written some of the files. A file that is named by itself
   * is whole.
   */
  private List<Path> outputs() {
    return files.stream()
        .map(InputFile::toPath)
        .filter(file -> root != null && BlockName.of(file.getFileName().toString()).isPresent())
        .map(file -> BlockFolder.sideOf(requireNonNull(file.getParent())))
        .distinct()
        .toList();
  }

  private static Listing list(Storage storage, String input) throws IOException {
    Path path = pathOf(storage, input);
    Path base = path;
    while (base.getParent() != null
        && GLOB.matcher(base.toString()).find()
        && !storage.exists(base)) {
      base = base.getParent();
    }
    if (base.equals(path) && !storage.isFolder(path)) {
      if (Output.SIDES.contains(String.valueOf(path.getFileName()))
          || path.endsWith(BlockFolder.NESTED)) {
        Unfinished.refuse(storage, path);
      }
      return new Listing(List.of(storage.describe(path)), new TreeMap<>(), null);
    }
    Walk walk = new Walk(storage, base, base.equals(path) ? null : matcher(base.relativize(path)));
    if (storage.isFolder(base)) {
      walk.visit(base, -1, base.equals(path), 0);
    }
    if (Storage.isS3(path) && walk.glob == null && !input.endsWith("/")) {
      // An object may have the name of a folder. An empty one only marks that folder.
      storage.find(path).filter(file -> file.size() > 0).ifPresent(file -> walk.add(file, -1));
    }
    if (walk.files.isEmpty() && (walk.partitions.isEmpty() || walk.glob != null)) {
      Unfinished.refuse(storage, base);
      throw badInput(
          "%s holds no files; check the path (names that start with . or _ are skipped).", input);
    }
    if (walk.files.isEmpty() || BlockName.partitionOf(String.valueOf(base.getFileName())) >= 0) {
      Unfinished.refuse(storage, base);
    }
    Comparator<InputFile> byPath = Comparator.comparing(InputFile::path);
    walk.files.sort(byPath);
    walk.partitions.values().forEach(files -> files.sort(byPath));
    boolean partitioned =
        walk.partitions.values().stream().mapToInt(List::size).sum() == walk.files.size();
    return new Listing(walk.files, partitioned ? walk.partitions : new TreeMap<>(), base);
  }

  /**
   * A doubled slash in an S3 key counts where the bucket has such a folder. Elsewhere it is the
   * slip of a script that joins paths, as on a disk.
   */
  private static Path pathOf(Storage storage, String input) {
    Path plain = Path.of(input);
    if (!Storage.isS3(plain)) {
      return plain;
    }
    Path exact = S3Paths.ofUrl(input);
    Path fixed = exact;
    while (fixed.getParent() != null && GLOB.matcher(fixed.toString()).find()) {
      fixed = fixed.getParent();
    }
    return !exact.equals(plain)
            && fixed.toString().contains(S3Paths.ESCAPE)
            && storage.exists(fixed)
        ? exact
        : plain;
  }

  /** The files in a folder, of which there may be none. */
  public static List<InputFile> under(Storage storage, Path folder) throws IOException {
    Walk walk = new Walk(storage, folder, null);
    walk.changing = true;
    walk.visit(folder, -1, true, 0);
    return walk.files.stream().sorted(Comparator.comparing(InputFile::path)).toList();
  }

  private static Glob matcher(Path pattern) {
    try {
      return new Glob(
          FileSystems.getDefault().getPathMatcher("glob:" + pattern),
          pattern.toString().contains("**") ? MAX_DEPTH : pattern.getNameCount());
    } catch (PatternSyntaxException e) {
      throw badInput("%s is neither a file nor a glob: %s.", pattern, e.getDescription());
    }
  }

  public long bytes() {
    return files.stream().mapToLong(InputFile::size).sum();
  }

  private record Glob(PathMatcher matcher, int depth) {}

  private static final class Walk {
    final Storage storage;
    final Path base;
    final @Nullable Glob glob;
    boolean changing;
    final List<InputFile> files = new ArrayList<>();
    final SortedMap<Integer, List<InputFile>> partitions = new TreeMap<>();

    Walk(Storage storage, Path base, @Nullable Glob glob) {
      this.storage = storage;
      this.base = base;
      this.glob = glob;
    }

    void visit(Path folder, int partition, boolean matched, int depth) throws IOException {
      if (depth > MAX_DEPTH) {
        throw badInput(
            "%s lies more than %d folders deep; look for a link that loops.", folder, MAX_DEPTH);
      }
      if (matched && partition >= 0) {
        partitions.putIfAbsent(partition, new ArrayList<>());
      }
      for (Map.Entry<Path, Volume.Entry> listed : content(folder).entrySet()) {
        Path entry = listed.getKey();
        InputFile known = listed.getValue().file();
        String name = entry.getFileName().toString();
        boolean wanted =
            matched || (glob != null && glob.matcher().matches(base.relativize(entry)));
        boolean leadsOn = glob != null && depth + 1 < glob.depth();
        if (name.startsWith(".")
            || name.startsWith("_")
            || BlockName.isMeta(name)
            || !(wanted || leadsOn)) {
          continue;
        }
        storage.checkName(entry);
        boolean isFolder = listed.getValue().folder() || (known == null && storage.isFolder(entry));
        if (isFolder) {
          visit(entry, Math.max(BlockName.partitionOf(name), partition), wanted, depth + 1);
        }
        if (wanted && known != null) {
          add(known, partition);
        } else if (wanted && !isFolder) {
          // In a watched folder, files come and go.
          (changing ? storage.find(entry) : Optional.of(storage.describe(entry)))
              .ifPresent(file -> add(file, partition));
        }
      }
    }

    void add(InputFile file, int partition) {
      files.add(file);
      if (partition >= 0) {
        partitions.computeIfAbsent(partition, number -> new ArrayList<>()).add(file);
      }
    }

    /** In a join's output only the blocks are rows. */
    private Map<Path, Volume.Entry> content(Path folder) throws IOException {
      Map<Path, Volume.Entry> entries = storage.entries(folder);
      if (entries.remove(folder.resolve(Unfinished.MARKER)) != null) {
        // On S3 a new day arrives file by file, and the other days can be read meanwhile.
        if (changing || (BlockFolder.isDay(folder) && !folder.equals(base))) {
          return Map.of();
        }
        throw Unfinished.refusal(storage, folder);
      }
      if (entries.containsKey(folder.resolve(BlockFolder.NESTED))) {
        entries.keySet().retainAll(Set.of(folder.resolve(BlockFolder.NESTED)));
      }
      if (entries.containsKey(folder.resolve(Output.STATE))) {
        entries.remove(folder.resolve(Output.REPORT));
      }
      return entries;
    }
  }

  /** The files by their partition folders, or else all of them under -1. */
  public Map<Integer, List<InputFile>> groups(boolean byFolder) {
    return byFolder ? partitions : Map.of(-1, files);
  }

  /** With only some of its files. */
  public Listing with(List<InputFile> kept) {
    Set<InputFile> some = Set.copyOf(kept);
    SortedMap<Integer, List<InputFile>> left = new TreeMap<>();
    partitions.forEach(
        (number, all) -> left.put(number, all.stream().filter(some::contains).toList()));
    return new Listing(kept, left, root);
  }
}
