package dev.tenon.jobs.join.state;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Options;
import dev.tenon.engine.plan.OutputPlan;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compares the options of a run with those of a job that would go on with it. */
final class Differences {

  /** Their defaults depend on the format, so they are compared by what they come to. */
  private static final List<String> BLOCK_OPTIONS = List.of("blockRows", "compression");

  private Differences() {}

  /**
   * The flag of the first option by which a later run would give another output than an earlier
   * one, if there is one. Both specs are manifests'. A run that has stopped may gain the options
   * that settle two readings.
   */
  static Optional<String> first(Json earlier, Json later, boolean columnar, boolean stopped) {
    StoredSpec held = StoredSpec.read(earlier);
    StoredSpec wanted = StoredSpec.read(later);
    JoinSpec before = spelledOut(held.spec());
    JoinSpec now = spelledOut(held.resumedBy(wanted.spec()));
    return Options.of(JoinSpec.class).all().stream()
        .filter(
            option ->
                BLOCK_OPTIONS.contains(option.name())
                    ? blocksDiffer(option.name(), held, wanted, columnar)
                    : !option.has(Option.Trait.HARMLESS)
                        && !Objects.equals(option.in(before), option.in(now))
                        && !(stopped
                            && option.has(Option.Trait.SETTLES)
                            && adds(option.in(before), option.in(now))))
        .findFirst()
        .map(option -> "--" + option.flag());
  }

  /** Whether a value takes back nothing that an earlier one has said. */
  private static boolean adds(@Nullable Object held, @Nullable Object wanted) {
    return held == null
        || (held instanceof List<?> some
            && wanted instanceof List<?> more
            && more.containsAll(some));
  }

  private static boolean blocksDiffer(
      String option, StoredSpec held, StoredSpec wanted, boolean columnar) {
    boolean rows = option.equals("blockRows");
    Function<JoinSpec, Object> ofRowFormats = rows ? Plans::blockRows : Plans::compression;
    Function<StoredSpec, Object> ofParquet =
        stored -> {
          OutputPlan.Columnar blocks = Plans.columnar(stored.spec(), stored.parquet());
          return rows ? blocks.blockRows() : blocks.compression();
        };
    boolean sameRowFormats =
        ofRowFormats.apply(held.spec()).equals(ofRowFormats.apply(wanted.spec()));
    // The release took "none" and 4096 for the defaults, and its job over a source must go on.
    boolean ignoredThen = held.unversioned() && Plans.grows(held.spec()) && sameRowFormats;
    return (columnar && !ignoredThen)
        ? !ofParquet.apply(held).equals(ofParquet.apply(wanted))
        : !sameRowFormats;
  }

  /** Releases stored these two defaults in every spec. */
  private static JoinSpec spelledOut(JoinSpec spec) {
    return spec.with("zone", Plans.zone(spec))
        .with("encoding", requireNonNullElse(spec.reading().encoding(), "UTF-8"));
  }
}
