package dev.tenon.jobs.explain;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.source.Publication;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.write.Pairing;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.PublishedList;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.TakenFiles;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one side's input again, and finds a key's rows with the partition and index that the join
 * gave each.
 */
final class JoinRows {
  private static final int MAX_ROWS = 10_000;

  private final Run run;
  private final Side side;
  private final Slice key;
  private final JoinPlan plan;
  private final Reading reading;
  private final Shape leaderShape;
  private final Map<Integer, Long> nextIndex = new HashMap<>();
  private final Map<Integer, Long> newest = new HashMap<>();
  private final RowSearch<Row> search;

  /**
   * @param index -1 for a row that is invalid
   * @param unused why the row took no part, if so
   * @param drawn whether it becomes a negative if it has no partner
   */
  record Row(
      Side side,
      String file,
      long row,
      int partition,
      long index,
      long micros,
      int nanos,
      @Nullable String unused,
      boolean drawn) {}

  /**
   * A file that the join has read.
   *
   * @param partition -1 where its rows go by hash
   * @param watermarks by partition, before which its rows were late
   */
  private record Read(InputFile file, int partition, Map<Integer, Long> watermarks) {}

  JoinRows(Run run, Side side, Slice key) throws IOException {
    reading =
        new KeyReader(run.plan().input(side))
            .reading(run.layout().shape(side))
            .with(Reading.Use.VALUES);
    leaderShape = run.layout().shape(Side.LEADER);
    this.run = run;
    this.side = side;
    this.key = key;
    plan = run.plan();
    search =
        new RowSearch<>(run.storage(), plan.input(side), reading, MAX_ROWS, "The " + side.word());
  }

  List<Row> rows() throws IOException {
    Optional<PublishedList.Stored> list = new PublishedList(run, side).find();
    if (list.isPresent()) {
      searchPublished(list.get());
    } else {
      for (Read read : run.manifest().grows() ? noted() : scanned()) {
        search(read);
      }
    }
    return search.found;
  }

  private List<Read> scanned() {
    Manifest manifest = run.manifest();
    // The partitions in which an ordered run's keys meet can follow the memory. Only a draw of
    // negatives depends on them.
    boolean asOne =
        manifest.partitions().size() == 1
            || (manifest.ordered() && plan.negatives().rate() % 1 == 0);
    return manifest.scans().stream()
        .filter(scan -> scan.side() == side && scan.beginsFile())
        .flatMap(
            scan ->
                manifest.files(side).subList(scan.first(), scan.first() + scan.count()).stream()
                    .map(
                        file ->
                            new Read(
                                file,
                                asOne ? manifest.partitions().get(0) : scan.partition(),
                                Map.of())))
        .toList();
  }

  /** Follows the watermarks as the join did, publication by publication. */
  private void searchPublished(PublishedList.Stored list) throws IOException {
    if (!list.listsAll()) {
      throw badInput(
          "The %s has had over %,d publications; such a join can be explained once it has"
              + " finished.",
          side.word(), PublishedList.MOST_WHILE_OPEN);
    }
    Map<Integer, InputFile> noted = new HashMap<>();
    List<Integer> partitions = run.manifest().partitions();
    for (int partition : partitions) {
      noted.putAll(new TakenFiles(run, side, partition).inputs());
    }
    Map<Integer, Long> declared = new HashMap<>();
    for (int number = 0; number < list.publications().size(); number++) {
      Publication next = list.publications().get(number);
      InputFile file =
          next.path() == null ? null : PublishedList.stated(next).orElse(noted.get(number));
      if (file != null) {
        Map<Integer, Long> watermarks = new HashMap<>();
        if (plan.rule().timed() && plan.input(side).origin() instanceof Origin.Source source) {
          watermarks.putAll(declared);
          newest.forEach(
              (partition, time) ->
                  watermarks.merge(partition, time - source.latenessMicros(), Math::max));
        }
        search(
            new Read(
                file,
                partitions.size() == 1
                    ? partitions.get(0)
                    : requireNonNullElse(next.partition(), -1),
                watermarks));
      }
      Long promised = next.completeThrough();
      if (promised != null) {
        partitions.stream()
            .filter(next::concerns)
            .forEach(partition -> declared.merge(partition, promised, Math::max));
      }
    }
  }

  /** Version 1 has noted each file in each partition, with its watermark. */
  private List<Read> noted() throws IOException {
    SortedMap<Integer, Read> byNumber = new TreeMap<>();
    for (int partition : run.manifest().partitions()) {
      for (InputState.Taken taken : new TakenFiles(run, side, partition).noted()) {
        byNumber
            .computeIfAbsent(
                taken.number(),
                number ->
                    new Read(
                        taken.file(),
                        taken.share().partitions() == 1 ? partition : -1,
                        new HashMap<>()))
            .watermarks()
            .put(partition, taken.share().lateBefore());
      }
    }
    return List.copyOf(byNumber.values());
  }

  private void search(Read read) throws IOException {
    search.add(
        read.file(),
        (rows, reader) -> passing(read, rows, reader),
        (rows, reader) -> filtered(read, rows, reader));
  }

  /** Gives every row its index as the join did, and returns one that has the key. */
  private @Nullable Row passing(Read read, Rows rows, KeyReader reader) {
    reader.key.length = 0;
    String flaw = reader.read(rows);
    int partition =
        read.partition() >= 0
            ? read.partition()
            : CityHash32.partition(reader.key, run.manifest().partitions().size());
    long micros = flaw == null ? reader.micros : Times.NONE;
    long watermark = read.watermarks().getOrDefault(partition, Long.MIN_VALUE);
    boolean used = micros == Times.NONE || plan.options(side).time().uses(micros);
    // Of a file that is split by key, a partition sees only the rows that it uses.
    if (micros != Times.NONE && (used || read.partition() >= 0)) {
      newest.merge(partition, micros, Math::max);
    }
    if (!used) {
      return null;
    }
    boolean late = micros != Times.NONE && micros < watermark;
    boolean indexed =
        flaw == null ? !late || plan.leavesGaps() : read.partition() >= 0 && plan.leavesGaps();
    long index = indexed ? nextIndex.merge(partition, 1L, Long::sum) - 1 : -1;
    if (flaw == null ? !hasKey(reader.key) : reader.key.order(key) != 0) {
      return null;
    }
    return new Row(
        side,
        read.file().path(),
        rows.number(),
        partition,
        flaw == null ? index : -1,
        micros,
        reader.nanos,
        flaw != null
            ? "invalid: it " + flaw
            : late ? "late: the watermark was " + Times.text(watermark) : null,
        Pairing.mayBeDrawn(plan, reader.tags, reader.micros)
            && Pairing.isDrawn(plan, leaderShape, partition, index, reader.key, reader.micros));
  }

  /** Rows that took no part are listed only as far as there is room. */
  private @Nullable Row filtered(Read read, Rows rows, KeyReader reader) {
    if (search.isFull()
        || rows.flaw() != null
        || reader.readKey(rows) != null
        || !hasKey(reader.key)) {
      return null;
    }
    String why =
        "filtered: "
            + (reading.reach() == null ? "" : "--from, --to, ")
            + "--where or --exclude-keys left it out";
    return new Row(side, read.file().path(), rows.number(), -1, -1, Times.NONE, 0, why, false);
  }

  private boolean hasKey(Slice keys) {
    Slice view = new Slice();
    return IntStream.range(0, plan.rule().keys())
        .anyMatch(number -> plan.rule().key(keys, number, view).order(key) == 0);
  }
}
