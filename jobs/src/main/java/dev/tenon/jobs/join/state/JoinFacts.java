package dev.tenon.jobs.join.state;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a training should know of the jobs that wrote its input. */
public record JoinFacts(List<String> key, String time, Lineage lineage) {
  private static final String USUAL_KEY = "example_id";

  /** A training that version 1 began has stored the last three in place of a lineage. */
  @JsonCreator
  static JoinFacts stored(
      @JsonProperty("key") List<String> key,
      @JsonProperty("time") String time,
      @JsonProperty("lineage") @Nullable Lineage lineage,
      @JsonProperty("bookkeeping") List<String> bookkeeping,
      @JsonProperty("followers") @Nullable List<String> followers,
      @JsonProperty("negativeRate") double rate) {
    List<String> marks = List.of(Composer.JOINED);
    return new JoinFacts(
        key,
        time,
        lineage != null
            ? lineage
            : new Lineage(
                Map.of(),
                rate > 0 && followers != null ? followers : List.of(),
                bookkeeping,
                marks,
                rate > 0 ? List.of(new Lineage.Sampling(rate, marks, null)) : List.of()));
  }

  /**
   * The key and time are those of the join that wrote this file or folder, and else the usual ones.
   */
  public static JoinFacts of(Storage storage, Path input, Lineage lineage) throws IOException {
    Provenance.Writer writer = Provenance.Writer.of(storage, input);
    Provenance.Stored stored =
        writer != null || input.getParent() == null
            ? null
            : Provenance.Stored.of(storage, input.getParent()).orElse(null);
    if (stored != null) {
      return new JoinFacts(stored.key(), stored.time(), lineage);
    }
    if (writer == null) {
      return new JoinFacts(
          List.of(USUAL_KEY),
          InputOptions.USUAL_TIME,
          lineage.plus(
              new Lineage(
                  Map.of(),
                  List.of(),
                  List.of(
                      "follower_" + InputOptions.USUAL_TIME, InputOptions.USUAL_TIME, USUAL_KEY),
                  List.of(),
                  List.of())));
    }

    InputOptions options = writer.run().manifest().plan().options(writer.side());
    return new JoinFacts(options.key(), options.time().column(), lineage);
  }

  /** Of the files of a table, as its reading leaves their columns. */
  public static JoinFacts of(Storage storage, List<InputFile> files, Reading reading)
      throws IOException {
    Provenance found = Provenance.of(storage, files);

    if (found.mixed()) {
      throw badInput(
          "The input's parts have sampled their negatives at different rates; write each with"
              + " --weight-column, or all with one --negative-rate.");
    }
    Shape shape = reading.shape();
    return of(
        storage,
        Storage.real(files.get(0).toPath()),
        shape == null
            ? found.lineage()
            : Projection.of(Formats.of(shape.format()), shape.with(found.lineage()), reading)
                .lineage(null));
  }
}
