package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.join.Indexer;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.join.TimeSpan;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.party.Parcel;
import dev.tenon.records.Bytes;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Reads a partition's newly published files into key files, once each. */
record SourceReader(
    Run run, PartitionFiles files, Layout layout, int partition, Path staging, Progress progress) {
  /** A step takes no more, so that a long backlog is checkpointed as it goes. */
  static final int STEP_FILES = 64;

  static Indexer.Summary summary(List<Parcel> parcels) {
    return new Indexer.Summary(
        parcels.stream().mapToLong(Parcel::rows).sum(),
        0,
        0,
        null,
        0,
        parcels.stream().map(Parcel::times).reduce(TimeSpan.EMPTY, TimeSpan::plus),
        List.of());
  }

  /** The peer has judged which rows are late, so its word alone is the watermark. */
  Intake readOn(List<Parcel> parcels, Intake start) {
    List<Intake.Live> live = new ArrayList<>(start.live());
    long declared = start.declared();
    int number = start.next();
    for (Parcel parcel : parcels) {
      declared = Math.max(declared, parcel.watermark());
      for (String file : parcel.files()) {
        live.add(
            new Intake.Live(
                new Intake.Taken(
                    number, new InputFile(file, 0, 0), Indexer.Share.ALL, parcel.first()),
                parcel.rows(),
                parcel.times(),
                parcel.lastKey(),
                List.of()));
      }
      number++;
    }
    long rows = start.rows() + summary(parcels).rows();
    return new Intake(
        number,
        rows,
        declared,
        new Indexer.Summary(rows, 0, 0, null, 0, TimeSpan.EMPTY, List.of()),
        live);
  }

  Intake readOn(Side side, Supply supply, Intake start) throws IOException {
    Intake intake = start;
    // Plain files promise no order, so nothing can be decided before all of them are read.
    while (intake.next() < supply.size()
        && (!supply.grows() || intake.live().size() - start.live().size() < STEP_FILES)) {
      for (Publication publication : supply.from(intake.next())) {
        boolean mine = publication.concerns(partition);
        intake =
            mine && publication.path() != null ? read(side, supply, publication, intake) : intake;
        long declared =
            mine && publication.completeThrough() != null
                ? Math.max(intake.declared(), publication.completeThrough())
                : intake.declared();
        intake =
            new Intake(intake.next() + 1, intake.rows(), declared, intake.read(), intake.live());
      }
    }
    return intake;
  }

  private Intake read(Side side, Supply supply, Publication publication, Intake before)
      throws IOException {
    Storage storage = run.storage();
    JoinSpec spec = run.manifest().options();
    int number = before.next();
    Intake.Taken taken =
        new Intake.Taken(
            number,
            supply.file(storage, publication),
            new Indexer.Share(
                partition,
                publication.partition() == null ? run.manifest().partitions().size() : 1,
                supply.grows() ? before.watermark(spec) : Long.MIN_VALUE),
            before.rows());
    Path keys = staging.resolve(side.word() + number + ".keys");
    Path rows = staging.resolve(side.word() + number + ".rows");
    Indexer.Summary summary =
        new Indexer(storage, spec, side, layout.shape(side), layout.needsSurvey(spec, side))
            .index(
                new Indexer.Batch(number, List.of(taken.file()), 1, taken.share()),
                keys,
                rows,
                progress);
    layout
        .misfit(spec, side, summary.columns())
        .ifPresent(
            column -> {
              throw badInput(
                  "%s has '%s', which does not fit the columns and types that the source's first"
                      + " file set; join without --merge and --out-format.",
                  taken.file().path(), column);
            });
    files.note(side, taken);
    run.publishScratch(rows, files.rowsFile(side, number), keys, files.keyFile(side, number));

    Keys read = Keys.of(storage, List.of(files.keyFile(side, number)), 0);
    Bytes last = new Bytes();
    for (KeyCursor cursor = read.open();
        spec.joiner() == JoinSpec.Joiner.SORT_RUN && cursor.next(); ) {
      last.clear().put(cursor.row.key);
    }
    Intake.Live live =
        new Intake.Live(
            taken,
            read.segments().get(0).span(),
            summary.times(),
            HexFormat.of().formatHex(last.copy()),
            List.of());
    return new Intake(
        number,
        live.end(),
        before.declared(),
        before.read().plus(summary),
        Stream.concat(before.live().stream(), Stream.of(live)).toList());
  }
}
