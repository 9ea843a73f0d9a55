package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.records.storage.Storage;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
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
  private long valid;
  private long invalid;
  private long groups;
  private @Nullable String firstInvalid;

  /**
   * @param scans the scratch file that lists what the scans found
   */
  record Task(String folder, String scans) {}

  /**
   * Either a refusal or a report, so that the planner can clean up after both.
   *
   * @param report its file is a name in the scratch folder
   */
  record Result(String folder, @Nullable AggregateReport report, @Nullable Failure refusal) {}

  private Merge(Context context, Scratch scratch) {
    this.context = context;
    this.scratch = scratch;
    spec = AggregateSpec.from(context.spec());
    runs = new Runs(scratch, spec);
  }

  static Result run(Context context, Task task) throws IOException {
    Storage storage = new Storage(context.roots());
    Scratch scratch = new Scratch(storage, task.folder());
    Scan.Result[] scans = Json.parse(scratch.load(task.scans()), Scan.Result[].class);
    try {
      Merge merge = new Merge(context, scratch);
      merge.accept(scans);
      String warning =
          TotalRow.warning(
              storage, Stream.of(scans).flatMap(scan -> scan.piece().files().stream()));
      return new Result(task.folder(), merge.write(warning), null);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      return new Result(task.folder(), null, Failure.of(e));
    }
  }

  private void accept(Scan.Result[] scans) throws IOException {
    List<String> columns = Query.columns(spec);
    unseen.set(0, columns.size());
    Scan.Place place = new Scan.Place(0, 0);
    for (Scan.Result scan : scans) {
      place = accept(scan, scan.piece().from() == 0 ? new Scan.Place(0, 0) : place);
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

  /** Returns where the next piece starts. */
  private Scan.Place accept(Scan.Result guessed, Scan.Place start) throws IOException {
    Scan.Result scan = guessed;
    Scan.Place end = new Scan.Place(scan.end().offset(), start.rows() + scan.end().rows());
    // A scan by guess cannot number its rows, so the first invalid one is read again too.
    if (scan.start() != start.offset()
        || (scan.invalid() > 0 && invalid == 0)
        || !runs.intact(scan.runs())) {
      Scan again = new Scan(context, scan.piece(), (fraction, rows) -> context.progress(0, 0));
      scan = again.from(start);
      end = scan.end();
      firstInvalid = invalid == 0 ? again.firstInvalid() : firstInvalid;
    }
    valid += scan.valid();
    invalid += scan.invalid();
    unseen.and(BitSet.valueOf(scan.unseen().stream().mapToLong(bits -> bits).toArray()));
    accepted.addAll(scan.runs());
    return end;
  }

  private AggregateReport write(@Nullable String warning) throws IOException {
    List<Runs.Run> last = runs.reduce(accepted, Runs.FAN_IN, () -> context.progress(0, 0));
    double most = (double) last.stream().mapToLong(Runs.Run::groups).sum();
    List<String> labels = spec.headings().stream().map(heading -> Json.of(heading) + ":").toList();
    String name = Scratch.newName();
    try (Writer out = new BufferedWriter(new OutputStreamWriter(scratch.create(name), UTF_8))) {
      runs.merge(
          last,
          group -> {
            out.write(line(labels, group));
            groups++;
            context.progress(groups / most, groups);
          });
    }
    return new AggregateReport(valid, invalid, firstInvalid, warning, groups, null, name);
  }

  private static String line(List<String> labels, Group group) {
    StringBuilder line = new StringBuilder(128).append('{');
    int at = 0;
    for (String cell : Keys.cells(group.key)) {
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
