package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.source.Publication;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.party.Parcel;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.scan.Scanner;
import dev.tenon.join.scan.Share;
import dev.tenon.join.write.Layout;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Scratch;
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

  static ScanSummary summary(List<Parcel> parcels) {
    return ScanSummary.valid(
        parcels.stream().mapToLong(Parcel::rows).sum(),
        parcels.stream().map(Parcel::times).reduce(TimeSpan.EMPTY, TimeSpan::plus));
  }

  /** The peer has judged which rows are late, so its word alone is the watermark. */
  InputState readOn(List<Parcel> parcels, InputState start) {
    List<InputState.Live> live = new ArrayList<>(start.live());
    long declared = start.declared();
    int number = start.next();
    for (Parcel parcel : parcels) {
      declared = Math.max(declared, parcel.watermark());
      for (String file : parcel.files()) {
        live.add(
            new InputState.Live(
                new InputState.Taken(number, new InputFile(file, 0, 0), Share.ALL, parcel.first()),
                parcel.rows(),
                parcel.times(),
                parcel.lastKey(),
                List.of()));
      }
      number++;
    }
    long rows = start.rows() + summary(parcels).rows();
    return new InputState(number, rows, declared, ScanSummary.valid(rows, TimeSpan.EMPTY), live);
  }

  InputState readOn(Side side, Publications published, InputState start) throws IOException {
    InputState state = start;
    // Plain files promise no order, so nothing can be decided before all of them are read.
    while (state.next() < published.size()
        && (!published.grows() || state.live().size() - start.live().size() < STEP_FILES)) {
      for (Publication publication : published.from(state.next())) {
        boolean mine = publication.concerns(partition);
        state =
            mine && publication.path() != null ? read(side, published, publication, state) : state;
        long declared =
            mine && publication.completeThrough() != null
                ? Math.max(state.declared(), publication.completeThrough())
                : state.declared();
        state =
            new InputState(state.next() + 1, state.rows(), declared, state.read(), state.live());
      }
    }
    return state;
  }

  private InputState read(
      Side side, Publications published, Publication publication, InputState before)
      throws IOException {
    Storage storage = run.storage();
    JoinPlan plan = run.manifest().plan();
    int number = before.next();
    InputState.Taken taken =
        new InputState.Taken(
            number,
            published.file(storage, publication),
            new Share(
                partition,
                publication.partition() == null ? run.manifest().partitions().size() : 1,
                published.grows() ? before.watermark(plan.input(side)) : Long.MIN_VALUE),
            before.rows());
    Scanner.Result scanned =
        new Scanner(storage, plan, side, layout.shape(side), layout.needsSurvey(plan, side), 0)
            .scan(
                Scanner.Work.of(number, taken.file(), taken.share()),
                new Scratch.Staging(storage, staging),
                progress);
    ScanSummary summary = scanned.summary();
    layout
        .misfit(plan, side, summary.columns())
        .ifPresent(
            column -> {
              throw badInput(
                  "%s has '%s', which does not fit the columns and types that the source's first"
                      + " file set; join without --merge and --out-format.",
                  taken.file().path(), column);
            });
    files.note(side, taken);
    files.publish(side, number, scanned);
    Keys read = Keys.of(storage, files.keyFile(side, number), 0);
    Bytes last = new Bytes();
    for (KeyCursor cursor = read.open();
        plan.rule().joiner() == Rule.Joiner.SORT_RUN && cursor.next(); ) {
      last.clear().put(cursor.row.key);
    }
    InputState.Live live =
        new InputState.Live(
            taken,
            read.segments().get(0).span(),
            summary.times(),
            HexFormat.of().formatHex(last.copy()),
            List.of());
    return new InputState(
        number,
        live.end(),
        before.declared(),
        before.read().plus(summary),
        Stream.concat(before.live().stream(), Stream.of(live)).toList());
  }
}
