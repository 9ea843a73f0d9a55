package dev.tenon.jobs.join;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.LateRows;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the first row of files that are about to be published. It reads them as the running
 * joins over the source will or, with none, in the usual way.
 *
 * @param earlier the source's first publications
 * @param running the cluster's joins
 */
public record PublicationCheck(
    Storage storage, SourceView source, List<Publication> earlier, List<JobView> running) {
  private static final List<String> USUAL_KEY = SourceSpec.of("usual", 1).key();

  /** Every byte is a character in it, so a file passes whichever encoding its join will name. */
  private static final String ANY_BYTES = "ISO-8859-1";

  private static final int SOUGHT_ROWS = 1000;

  private record Reader(Input input, @Nullable JobView job) {}

  /** What a file starts with. The flaw is that of its key. */
  private record Head(Format format, @Nullable String flaw, long micros) {}

  /** Refuses a file that a join would fail on, and returns warnings. */
  public List<String> run(List<Publication> files) throws IOException {
    List<String> warnings = new ArrayList<>();
    for (Reader reader : readers()) {
      Head first = firstOfSource(reader);
      List<String> late = new ArrayList<>();
      for (Publication file : files) {
        Head head = refusing(file, reader, first);
        first = first == null ? head : first;
        if (head != null && head.micros != Times.NONE && head.micros < watermark(reader)) {
          late.add(requireNonNull(file.path()));
        }
      }
      if (!late.isEmpty()) {
        warnings.add(
            late.get(0)
                + (late.size() == 1 ? " starts" : " and " + (late.size() - 1) + " more start")
                + " before job "
                + requireNonNull(reader.job).id()
                + "'s watermark, "
                + Times.text(watermark(reader))
                + ", so such rows will be late and not joined. "
                + LateRows.REMEDY);
      }
    }
    return warnings;
  }

  private List<Reader> readers() {
    String label = JoinInput.SOURCE + source.spec().name();
    List<Reader> readers =
        running.stream()
            .filter(job -> !job.stages().isEmpty())
            .flatMap(
                job ->
                    Plans.of(job.spec()).inputs().stream()
                        .filter(input -> input.label().equals(label))
                        .map(input -> new Reader(input, job)))
            .toList();
    if (!readers.isEmpty()) {
      return readers;
    }
    JoinSpec usual = JoinSpec.of(label, label, "/").with("key", source.spec().key());
    boolean ascii = US_ASCII.newEncoder().canEncode(String.join("", source.spec().key()));
    return List.of(
        new Reader(
            Plans.of(ascii ? usual.with("encoding", ANY_BYTES) : usual).input(Side.LEADER), null));
  }

  private long watermark(Reader reader) {
    JoinProgress progress = reader.job == null ? null : reader.job.progress();
    JoinProgress.Side side =
        progress == null
            ? null
            : reader.input.side() == Side.LEADER ? progress.leader() : progress.follower();
    return side == null ? Long.MIN_VALUE : requireNonNullElse(side.watermark(), Long.MIN_VALUE);
  }

  /** Null where that file is gone, or not for this user to read. */
  private @Nullable Head firstOfSource(Reader reader) {
    try {
      Optional<String> path =
          earlier.stream().map(Publication::path).filter(Objects::nonNull).findFirst();
      return path.isEmpty() ? null : head(Path.of(path.get()), reader);
    } catch (IOException | TenonException unknown) {
      return null;
    }
  }

  private @Nullable Head refusing(Publication file, Reader reader, @Nullable Head first)
      throws IOException {
    String cause;
    try {
      Head head = head(Path.of(requireNonNull(file.path())), reader);
      if (head == null) {
        return null;
      }
      // A source's key binds only files that are split by it, and nobody need have named it.
      boolean keyIsKnown =
          reader.job != null
              || !source.spec().key().equals(USUAL_KEY)
              || (file.partition() == null && source.spec().partitions() > 1)
              || (first != null && first.flaw == null);
      cause =
          first != null && first.format != head.format
              ? file.path()
                  + " is "
                  + head.format
                  + ", but the source's first file is "
                  + first.format
                  + "."
              : keyIsKnown ? head.flaw : null;
      if (cause == null) {
        return head;
      }
    } catch (AccessDeniedException forWorkersOnly) {
      return null;
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      cause = e.getMessage();
    }
    throw badInput("%s Nothing was published; --no-check publishes without looking.", cause);
  }

  /** Null for a file with no content. */
  private @Nullable Head head(Path file, Reader reader) throws IOException {
    KeyReader keys = new KeyReader(reader.input);
    try (Rows rows = RowFiles.open(storage, file, keys.reading(null).unfiltered())) {
      RowFormat format = rows.format();
      if (format == null) {
        return null;
      }
      List<String> key = reader.input.options().key();
      BooleanSupplier hasKey = () -> IntStream.range(0, key.size()).allMatch(rows::has);
      boolean found = format.hasSchema() && hasKey.getAsBoolean();
      boolean judged = format.hasSchema();
      long micros = Times.NONE;
      // Where each row has its own columns, some may lack the key.
      for (int row = 0; row < SOUGHT_ROWS && (!found || row == 0) && rows.next(); row++) {
        judged = true;
        found |= rows.flaw() == null && hasKey.getAsBoolean();
        micros = found && keys.read(rows) == null ? keys.micros : micros;
      }
      return new Head(
          format.name(),
          found || !judged ? null : file + " lacks the key " + String.join(",", key) + ".",
          micros);
    }
  }
}
