package dev.tenon.jobs.partition;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeySort;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.InputShapes;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.Scanner;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.SideWriter;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Shape;
import dev.tenon.jobs.checks.OptionText;
import dev.tenon.jobs.checks.TwoReadings;
import dev.tenon.jobs.join.driver.InputFaults;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Writes flat input as partition folders, named as Fedlearner's partitioner names them. */
public final class Partitioner {
  private static final long FILE_BYTES = 256L << 20;

  public enum Order {
    INPUT,
    KEY,
    TIME
  }

  /** The rows of each partition, and how many were skipped. */
  public record Result(List<Long> rows, long invalid, long filtered, List<String> warnings) {}

  private final Storage storage;
  private final JoinPlan plan;
  private final Path out;
  private final Scratch scratch;

  /** The plan's leader is the input, and the rest of its rule goes unused. */
  public Partitioner(Storage storage, JoinPlan plan) {
    this.storage = storage;
    this.plan = plan;
    out = plan.output().folder();
    scratch = new Scratch(storage, out.resolve("_partitioning"));
  }

  public Result run(Order order, long memory, Progress progress) throws IOException {
    Listing listing = Listing.of(storage, plan.input(Side.LEADER).label());
    if (storage.exists(out)
        && !(storage.isFolder(out)
            && storage.list(out).stream().allMatch(scratch.folder()::equals))) {
      throw badInput(
          Unfinished.isMarked(storage, out)
              ? "%s holds an unfinished partitioning; delete it, or choose another --out."
              : "%s is not empty; choose another --out.",
          out);
    }
    InputShapes shapes = new InputShapes(storage, plan.input(Side.LEADER));
    Table table = shapes.table(listing.files(), listing.root());
    List<String> warnings = new ArrayList<>(shapes.checkFirstRows(table).stream().toList());
    ColumnNames.checkShared(
        storage, List.of(Map.entry(table, new KeyReader(plan.input(Side.LEADER)).reading(null))));
    List<InputFile> files = table.files();
    Provenance earlier = Provenance.of(storage, files);
    warnings.addAll(earlier.warnings());
    Shape shape =
        requireNonNullElse(table.shape(), new Shape(Format.TFRECORD, List.of()))
            .with(earlier.lineage());
    Layout found = new Layout(shape, shape);
    Spread spread =
        new Spread(
            plan.output().partitions(),
            Movement.USUAL.shuffles(storage, files, out, plan.output().partitions()) ? 1 : 0);
    scratch.delete();
    scratch.create();
    try (Scratch.Staging staging = scratch.staging()) {
      Scanner.Result read =
          new Scanner(
                  storage,
                  plan.input(Side.LEADER),
                  true,
                  shape,
                  () -> found.survey(plan, Side.LEADER),
                  Scanner.Rest.KEPT,
                  memory)
              .scan(
                  new Scanner.Work(
                      0,
                      files.stream().map(FileRange::whole).toList(),
                      null,
                      spread,
                      Long.MIN_VALUE),
                  staging,
                  progress);
      Layout layout = found.surveyed(plan, List.of(read.summary()), List.of());
      new Conversions(plan, layout).refuseColumns();
      InputFaults.refuse(storage, plan, layout, Side.LEADER, read.summary());
      TwoReadings doubts = new TwoReadings();
      TwoReadings.ofUnits(read.summary().sightings(), OptionText.flags(Side.LEADER::flag))
          .ifPresent(doubts::add);
      doubts.refuseAny();
      warnings.addAll(Notes.warnings(read.summary().notes()));
      warnings.addAll(new Conversions(plan, layout).judge(Side.LEADER, read.summary().notes()));
      Unfinished.mark(storage, out, scratch.folder(), "partition", "");

      List<Long> rows = new ArrayList<>();
      for (int partition = 0; partition < spread.parts(); partition++) {
        Keys keys = Keys.of(storage, read.keys(), partition);
        NavigableMap<Integer, RowStore.Piece> pieces = new TreeMap<>();
        RowStore.Copies copies =
            new RowStore.Copies(
                read.rows().get(0).getFileName().toString(), spread.copies("", partition).part());
        files.forEach(
            file ->
                pieces.put(
                    pieces.size(), new RowStore.Piece(file, 0, pieces.isEmpty() ? copies : null)));
        try (RowStore store =
                new RowStore(
                    storage,
                    staging.folder(),
                    pieces,
                    new RowStore.Access(order == Order.INPUT, memory / 2, staging));
            Folder folder =
                new Folder(
                    storage.createFolder(out.resolve(BlockName.partitionFolder(partition))),
                    new SideWriter(plan, layout, Side.LEADER, null, store))) {
          if (order == Order.INPUT) {
            for (KeyCursor cursor = keys.open(); cursor.next(); ) {
              folder.add(cursor);
            }
          } else {
            KeySort.sort(
                keys,
                order == Order.KEY ? KeySort.Order.ofKeys() : KeySort.Order.ofTimes(),
                spread.shuffled() ? memory / 2 : memory,
                staging.folder(),
                folder::add);
          }
          folder.writer.flush(folder);
          store.checkUnchanged();
          folder.finishFile();
        }
        rows.add(keys.rows());
      }

      if (!earlier.lineage().equals(Lineage.NONE)) {
        storage.publish(
            Json.of(
                    new Provenance.Stored(
                        layout.lineage(plan, Side.LEADER),
                        layout.key(plan, Side.LEADER),
                        plan.options(Side.LEADER).time().column()))
                + "\n",
            scratch.folder(),
            out.resolve(Lineage.FILE));
      }
      for (int partition = 0; partition < spread.parts(); partition++) {
        storage.publish(
            "",
            scratch.folder(),
            out.resolve(BlockName.partitionFolder(partition)).resolve("_SUCCESS.00000000"));
      }
      Unfinished.unmark(storage, out);
      return new Result(
          rows, read.summary().invalid(), read.summary().count(Note.Kind.FILTERED), warnings);
    } catch (InternalError e) {
      throw storage.blame(e, files);
    } finally {
      scratch.delete();
    }
  }

  /**
   * One partition's files. Each is named for its number and the rows of the partition that it
   * holds.
   */
  private final class Folder implements SideWriter.Target, Closeable {
    private final Path path;
    private final SideWriter writer;

    private final DataFile file = new DataFile(storage);
    private final Path staged = scratch.path("file");
    private int number;
    private long first;
    private long rows;

    Folder(Path path, SideWriter writer) {
      this.path = path;
      this.writer = writer;
    }

    void add(KeyCursor row) throws IOException {
      writer.add(row, true, this);
    }

    @Override
    public void take(Composed records) throws IOException {
      for (int from = 0, to; from < records.size; from = to) {
        if (rows == first) {
          file.open(staged, writer.form());
        }
        to = file.endAt(records, from, FILE_BYTES);
        file.write(records, from, to);
        rows += to - from;
        if (file.size() >= FILE_BYTES) {
          finishFile();
        }
      }
    }

    void finishFile() throws IOException {
      if (rows == first) {
        return;
      }
      file.finish();
      storage.force(staged);
      storage.publish(
          staged,
          path.resolve(
              String.format(
                  Locale.ROOT,
                  "0000.%08d.%010d-%010d.%s",
                  number++,
                  first,
                  rows - 1,
                  writer.form().format().isColumnar() ? "parquet" : "rd")));
      storage.delete(staged);
      first = rows;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
