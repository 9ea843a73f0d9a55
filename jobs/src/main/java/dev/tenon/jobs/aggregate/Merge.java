package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.formats.input.RangeChain;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that each range starts where the one before it ended, and adds up their groups. */
final class Merge {
  private final Context context;
  private final AggregateSpec spec;
  private final Scratch scratch;
  private final Runs runs;
  private final List<Runs.Run> accepted = new ArrayList<>();
  private final BitSet unseen = new BitSet();
  private final Notes notes = new Notes();
  private long valid;
  private long invalid;
  private long groups;
  private @Nullable String firstInvalid;

  /**
   * @param scans the scratch file that lists what the scans found
   */
  record Task(String folder, String scans) {}

  /**
   * Has one of three, and is no error, so that the planner can clean up after each.
   *
   * @param report its file is a name in the scratch folder
   * @param again the scratch file that lists the pieces to be read again first
   */
  record Result(
      String folder,
      @Nullable AggregateReport report,
      @Nullable Failure refusal,
      @Nullable String again) {}

  private Merge(Context context, Scratch scratch) {
    this.context = context;
    this.scratch = scratch;
    spec = Query.of(context);
    runs = new Runs(scratch, spec);
  }

  static Result run(Context context, Task task) throws IOException {
    Storage storage = new Storage(context.roots());
    JobFolder folder = new JobFolder(storage, task.folder());
    AggregateScan.Result[] scans =
        folder.scratch().json(task.scans(), AggregateScan.Result[].class);
    try {
      Merge merge = new Merge(context, folder.scratch());
      List<AggregatePiece> again = merge.inDoubt(scans, task);
      if (!again.isEmpty()) {
        return new Result(task.folder(), null, null, folder.save(again));
      }
      merge.accept(scans);
      Shape shape = folder.scratch().findJson(AggregateScan.SHAPE, Shape.class).orElse(null);
      String warning =
          new TotalRow(storage, merge.spec, Query.scanning(merge.spec, shape))
              .check(Stream.of(scans).flatMap(scan -> scan.piece().files().stream()));
      return new Result(
          task.folder(),
          merge.write(
              Stream.concat(Stream.ofNullable(warning), Notes.warnings(merge.notes.list()).stream())
                  .reduce((one, other) -> one + " " + other)
                  .orElse(null)),
          null,
          null);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      return new Result(task.folder(), null, Failure.of(e), null);
    }
  }

  /** The pieces that must be read again. A refusal is thrown once all before it is settled. */
  private List<AggregatePiece> inDoubt(AggregateScan.Result[] scans, Task task) throws IOException {
    RangeChain chain = new RangeChain();
    List<AggregatePiece> again = new ArrayList<>();
    for (int number = 0; number < scans.length; number++) {
      Failure refusal = scans[number].refusal();
      if (refusal != null) {
        if (again.isEmpty()) {
          throw refusal.toException();
        }
        break;
      }
      AggregatePiece piece = scans[number].piece();
      RangeReader.Start own = chain.startOf(piece.from() == 0);
      long rowsBefore = own == null || scans[number].numbered() ? 0 : own.rowsBefore();
      requireNonNullElse(scans[number].notes(), List.<Note>of())
          .forEach(note -> notes.add(note.after(rowsBefore)));
      RangeReader.Start start =
          chain.pass(
              piece.from() == 0,
              runs.intact(scans[number].runs()) ? scans[number].trace() : RangeReader.Trace.UNREAD,
              scans[number].invalid() > 0);
      if (start != null) {
        again.add(
            new AggregatePiece(
                piece.folder(),
                piece.files(),
                piece.from(),
                piece.to(),
                new AggregatePiece.Again(start, task.scans(), number)));
      }
    }
    return again;
  }

  private void accept(AggregateScan.Result[] scans) {
    List<String> columns = Query.columns(spec);
    unseen.set(0, columns.size());
    for (AggregateScan.Result scan : scans) {
      firstInvalid = invalid == 0 ? scan.firstInvalid() : firstInvalid;
      valid += scan.valid();
      invalid += scan.invalid();
      unseen.and(BitSet.valueOf(scan.unseen().stream().mapToLong(bits -> bits).toArray()));
      accepted.addAll(scan.runs());
    }
    if (valid == 0 && invalid > 0) {
      throw badInput("No row is valid: %s", firstInvalid);
    }
    if (valid > 0 && !unseen.isEmpty()) {
      throw badInput(
          "No record of %s has a value for '%s'; 'tenon cat' shows the features that there are.",
          spec.input(), columns.get(unseen.nextSetBit(0)));
    }
  }

  private AggregateReport write(@Nullable String warning) throws IOException {
    List<Runs.Run> last = runs.reduce(accepted, Runs.FAN_IN, () -> context.progress(0, 0));
    double most = (double) last.stream().mapToLong(Runs.Run::groups).sum();
    List<String> labels = spec.headings().stream().map(heading -> Json.of(heading) + ":").toList();
    String name = UUID.randomUUID().toString();
    scratch.put(
        name,
        file -> {
          Writer out = new BufferedWriter(new OutputStreamWriter(file, UTF_8));
          runs.merge(
              last,
              group -> {
                out.write(line(labels, group));
                groups++;
                context.progress(groups / most, groups);
              });
          out.flush();
        });
    return new AggregateReport(valid, invalid, firstInvalid, warning, groups, null, name);
  }

  private static String line(List<String> labels, Group group) {
    StringBuilder line = new StringBuilder(128).append('{');
    int at = 0;
    for (String cell : GroupKeys.cells(group.key)) {
      JsonStringEncoder.getInstance()
          .quoteAsString(cell, line.append(labels.get(at++)).append('"'));
      line.append("\",");
    }
    line.append(labels.get(at++)).append(group.rows);
    for (int measure = 0; at < labels.size(); measure++) {
      line.append(',').append(labels.get(at++)).append(group.result(measure));
    }
    return line.append("}\n").toString();
  }
}
