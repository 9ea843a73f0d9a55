package dev.tenon.jobs.join.state;

import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/**
 * The scans of one side's published files that are split by key. The first partition to come to
 * such a file scans it for all.
 */
public record SharedScans(Run run, Side side) {
  private static final String FOLDER = "shared";

  /**
   * Which partition scans a file, and how. Every attempt follows the first claim's way, and so
   * writes the same.
   *
   * @param until by the store's clock, after which another partition may take over. That only
   *     spares waiting.
   */
  public record Claim(int partition, boolean shuffled, long until) {}

  public record Scanned(InputFile file, boolean shuffled, ScanSummary summary) {}

  /** What the names of a scan's files start with, under the scratch folder. */
  String name(int number) {
    return FOLDER + "/" + side.word() + "-" + number;
  }

  public Spread spread(boolean shuffled) {
    return new Spread(run.manifest().partitions().size(), shuffled ? 1 : 0);
  }

  private Path file(int number, String ending) {
    return run.scratch().resolve(name(number) + ending);
  }

  public Optional<Scanned> find(int number) throws IOException {
    return run.storage().readJson(file(number, ".json"), Scanned.class);
  }

  /** Returns the claim that holds, which may be an earlier one. */
  public Claim claim(int number, Claim wanted, long now) throws IOException {
    Claim next = wanted;
    for (int turn = 0; ; turn++) {
      Path file = file(number, ".claim-" + turn);
      if (!run.storage().exists(file)) {
        run.createFolder(run.scratch().resolve(FOLDER));
        run.publish(next, file);
      }
      Claim held = run.read(file, Claim.class);
      if (held.partition() == wanted.partition() || held.until() > now) {
        return held;
      }
      next = new Claim(wanted.partition(), held.shuffled(), wanted.until());
    }
  }

  /**
   * Refuses a file that an earlier attempt scanned in another state, since that one's keys may be
   * in use.
   */
  public void note(int number, InputFile file) throws IOException {
    run.createFolder(run.folder().resolve(FOLDER));
    Path note = run.folder().resolve(name(number) + ".json");
    if (!run.publish(file, note) && !run.read(note, InputFile.class).equals(file)) {
      throw file.changed();
    }
  }

  public void publish(int number, InputFile file, boolean shuffled, Scanner.Result result)
      throws IOException {
    result.publish(
        new Scratch(run.storage(), run.scratch().resolve(FOLDER)),
        side.word() + "-" + number,
        spread(shuffled));
    run.publish(new Scanned(file, shuffled, result.summary()), file(number, ".json"));
  }

  /** Some of the files that were published with no size or time, by number. */
  public SortedMap<Integer, InputFile> noted(IntPredicate wanted) throws IOException {
    SortedMap<Integer, InputFile> files = new TreeMap<>();
    for (int number : numbersIn(run.folder())) {
      if (wanted.test(number)) {
        files.put(number, run.read(run.folder().resolve(name(number) + ".json"), InputFile.class));
      }
    }
    return files;
  }

  private List<Integer> numbersIn(Path parent) throws IOException {
    return run.storage().list(parent.resolve(FOLDER)).stream()
        .map(file -> file.getFileName().toString().split("[-.]", -1))
        .filter(name -> name[0].equals(side.word()) && name[name.length - 1].equals("json"))
        .map(name -> Integer.valueOf(name[1]))
        .toList();
  }

  /** Each file has one partition that looks after it, so that the work does not multiply. */
  IntPredicate lookedAfterBy(int partition) {
    return number -> number % run.manifest().partitions().size() == partition;
  }

  /**
   * Deletes the scans, of those that a partition looks after, which no partition needs any more.
   */
  public void sweep(int partition) throws IOException {
    Set<Integer> unneeded =
        numbersIn(run.scratch()).stream()
            .filter(lookedAfterBy(partition)::test)
            .collect(Collectors.toCollection(HashSet::new));
    for (Iterator<Integer> all = run.manifest().partitions().iterator();
        all.hasNext() && !unneeded.isEmpty(); ) {
      Checkpoint at = new StoredJournal(run, all.next()).latest();
      InputState read = side.pick(at.leader(), at.follower());
      unneeded.removeIf(number -> number >= read.next());
      read.live().forEach(file -> unneeded.remove(file.taken().number()));
    }
    for (int number : unneeded) {
      for (int turn = 0; run.storage().exists(file(number, ".claim-" + turn)); turn++) {
        run.storage().delete(file(number, ".claim-" + turn));
      }
      for (String ending : List.of(".keys", ".rows", ".rows-0", ".json")) {
        run.storage().delete(file(number, ending));
      }
    }
  }
}
