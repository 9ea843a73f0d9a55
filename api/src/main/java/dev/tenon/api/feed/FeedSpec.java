package dev.tenon.api.feed;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A feed's settings. Start from {@link #of} and change fields with {@link #with}.
 *
 * @param dataset the absolute path of a join's output, of one side of it, or of any folder of
 *     blocks
 * @param seed 0 keeps the dataset's order; any other shuffles the blocks, and the rows of each, in
 *     every epoch
 * @param from with {@code to}, a range that a block's times must touch, as block names give them
 * @param follow whether the list of blocks stays open while the dataset grows
 * @param after a feed whose acknowledged blocks this one leaves out
 * @param leaseMillis how long a silent reader keeps its blocks
 * @param reindex whether to read the folder even though a job of this cluster has indexed it
 * @param keepRowOrder whether a seed shuffles only the blocks
 */
public record FeedSpec(
    String name,
    String dataset,
    Mode mode,
    @Nullable Integer epochs,
    long seed,
    @Nullable Long from,
    @Nullable Long to,
    boolean follow,
    @Nullable String after,
    long leaseMillis,
    boolean reindex,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean keepRowOrder) {
  /** The job type that indexes a folder. Its spec is an {@link Index}. */
  public static final String INDEX = "index";

  public record Index(String input, boolean follow) {}

  public enum Mode {
    /** Readers share the blocks. */
    SHARED,
    /** Every reader gets every block. */
    PARALLEL,
    /** Each rank gets a fixed sequence. */
    LOCKSTEP
  }

  public FeedSpec {
    mode = requireNonNullElse(mode, Mode.SHARED);
    epochs = requireNonNullElse(epochs, 1);
    leaseMillis = leaseMillis == 0 ? 15_000 : leaseMillis;
    new Checks()
        .run("name", () -> Limits.name("feed name", name))
        .run("after", () -> Limits.name("feed name", requireNonNullElse(after, "none")))
        .need(
            "dataset",
            dataset != null
                && dataset.length() <= 4096
                && dataset.indexOf(0) < 0
                && Limits.isAbsolute(dataset),
            "A feed needs its dataset's absolute path.")
        .need("epochs", epochs >= 1 && epochs <= 1_000_000, "A feed has 1 to 1,000,000 epochs.")
        .need(
            "to",
            from == null || to == null || from <= to,
            "A feed's time range ends before it starts.")
        .need(
            "follow",
            !follow || mode != Mode.LOCKSTEP,
            "Lockstep needs a fixed list of blocks, so it cannot follow.")
        .need(
            "leaseMillis",
            leaseMillis >= 1000 && leaseMillis <= 3_600_000,
            "A lease lasts from 1 s to 1 h.")
        .end();
    dataset = Path.of(dataset).toString();
  }

  public static FeedSpec of(String name, String dataset) {
    return new FeedSpec(name, dataset, Mode.SHARED, 1, 0, null, null, false, null, 0, false, false);
  }

  public FeedSpec with(String field, Object value) {
    return Checks.read(Json.of(this), Json.of(Map.of(field, value)), FeedSpec.class);
  }

  public int epochCount() {
    return requireNonNull(epochs);
  }
}
