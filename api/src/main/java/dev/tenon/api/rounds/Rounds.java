package dev.tenon.api.rounds;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Topic;
import dev.tenon.api.state.Versioned;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Reduction} as stages of a job. A job type calls {@link #start} from its planner,
 * and then hands it every stage that it {@link #owns}. A round is a stage, so the tracker takes one
 * update for each task and refuses a stale one.
 *
 * @param folder in storage that all workers share, for large models and updates
 * @param warmUp rounds before the main ones, which never count towards stopping
 * @param rounds the most main rounds
 * @param patience how many rounds in a row may fall short of the least improvement; 0 for any
 *     number
 */
public record Rounds(
    Reduction reduction,
    String folder,
    int warmUp,
    int rounds,
    int patience,
    double leastImprovement) {
  private static final String STAGE = "round-";
  private static final int INLINE_MODEL_CHARS = 32 << 10;
  private static final int INLINE_UPDATE_BYTES = 4 << 10;
  private static final int HISTORY = 500;
  private static final int HOLDERS = 200;

  private record Turn(int round, int task) {}

  private record Sent(
      int round,
      String worker,
      long rows,
      long batches,
      @Nullable String inline,
      @Nullable String blob) {}

  public static boolean owns(String stage) {
    return stage.startsWith(STAGE);
  }

  public static String stageOf(int round) {
    return STAGE + round;
  }

  /** Null before the start. */
  public static @Nullable RoundState state(Context context) {
    return own(context).reference(RoundState.NAME).get().value().as(RoundState.class);
  }

  private static State own(Context context) {
    return context.state().ofJob(context.job());
  }

  public Plan start(PlanContext context, Json model, int tasks, int batchSize) throws IOException {
    own(context)
        .reference(RoundState.NAME)
        .compareAndSet(
            0,
            new RoundState(
                1,
                phaseOf(1),
                tasks,
                batchSize(context, batchSize),
                0,
                store(context, 0, model),
                null,
                null,
                Map.of(),
                0,
                List.of(),
                Map.of()));
    return stage(requireNonNull(state(context)));
  }

  public Outcome run(TaskContext context) throws IOException {
    Turn turn = context.payload().as(Turn.class);
    RoundState state = requireNonNull(state(context));
    if (state.round() != turn.round()) {
      throw new TenonException(ErrorCode.LEASE_LOST, "Round " + turn.round() + " is over.");
    }
    Reduction.Update update =
        reduction.compute(context, state, load(context, state.model()), turn.task());
    String blob =
        update.bytes().length > INLINE_UPDATE_BYTES
            ? STAGE + turn.round() + "/" + UUID.randomUUID()
            : null;
    if (blob != null) {
      context.blobs(folder).put(blob, update.bytes());
    }
    return Outcome.done(
        new Sent(
            turn.round(),
            context.worker(),
            update.rows(),
            update.batches(),
            blob == null ? Base64.getEncoder().encodeToString(update.bytes()) : null,
            blob));
  }

  /** Folds the round that has ended. Returns the next, or nothing once {@link #best} is final. */
  public Optional<Plan> next(PlanContext context) throws IOException {
    Reference reference = own(context).reference(RoundState.NAME);
    Versioned seen = reference.get();
    RoundState before = seen.value().as(RoundState.class);
    List<Sent> sent = context.results().stream().map(result -> result.as(Sent.class)).toList();
    RoundState now = before;
    // Otherwise an earlier attempt at this planning has folded it.
    if (before.round() == sent.get(0).round() && before.phase() != RoundState.Phase.DONE) {
      now = fold(context, before, sent);
      if (!reference.compareAndSet(seen.version(), now)) {
        return next(context);
      }
      tidy(context, before, now, sent);
    }
    Topic models = own(context).topic(RoundState.MODELS);
    // A message's number is its model's version, so each is told once.
    if (now.model().version() > 0 && models.read(now.model().version() - 1).isEmpty()) {
      models.publish(Map.of("version", now.model().version()));
    }
    return now.phase() == RoundState.Phase.DONE ? Optional.empty() : Optional.of(stage(now));
  }

  public Json best(Context context) throws IOException {
    return load(context, requireNonNull(requireNonNull(state(context)).best()));
  }

  /**
   * Deletes the folder. The best model is then known to lie at the given path, if it is too large
   * for the tracker.
   */
  public void close(Context context, String kept) throws IOException {
    RoundState last = requireNonNull(state(context));
    RoundState.Model best = requireNonNull(last.best());
    own(context)
        .reference(RoundState.NAME)
        .set(
            new RoundState(
                last.round(),
                last.phase(),
                last.tasks(),
                last.batchSize(),
                last.batches(),
                new RoundState.Model(last.trained(), Json.NULL, null),
                best.path() == null ? best : new RoundState.Model(best.version(), Json.NULL, kept),
                last.bestLoss(),
                last.bestMetrics(),
                last.stale(),
                last.history(),
                last.holders()));
    context.blobs(folder).delete("");
  }

  private RoundState fold(PlanContext context, RoundState state, List<Sent> sent)
      throws IOException {
    Reduction.Fold fold =
        reduction.fold(
            context,
            state,
            load(context, state.model()),
            () -> sent.stream().map(one -> received(context, one)).iterator());
    if (!Double.isFinite(fold.loss())) {
      throw badInput(
          "The loss is no longer finite in round %d; lower the learning rate.", state.round());
    }
    double gain = requireNonNullElse(state.bestLoss(), Double.POSITIVE_INFINITY) - fold.loss();
    int stale = gain >= leastImprovement || state.round() <= warmUp + 1 ? 0 : state.stale() + 1;
    boolean closing = state.phase() == RoundState.Phase.CLOSING;
    boolean stop =
        (patience > 0 && stale >= patience)
            || own(context).reference(RoundState.FINISH).get().version() > 0;
    Map<String, Integer> holders =
        new TreeMap<>(state.holders().size() > HOLDERS ? Map.of() : state.holders());
    sent.forEach(one -> holders.put(one.worker(), state.model().version()));
    return new RoundState(
        state.round() + (closing ? 0 : 1),
        closing
            ? RoundState.Phase.DONE
            : stop ? RoundState.Phase.CLOSING : phaseOf(state.round() + 1),
        state.tasks(),
        batchSize(context, state.batchSize()),
        state.batches() + sent.stream().mapToLong(Sent::batches).sum(),
        closing ? state.model() : store(context, state.round(), fold.next()),
        gain > 0 ? state.model() : state.best(),
        gain > 0 ? Double.valueOf(fold.loss()) : state.bestLoss(),
        gain > 0 ? fold.metrics() : state.bestMetrics(),
        stale,
        Stream.concat(
                state.history().stream().skip(Math.max(0, state.history().size() + 1 - HISTORY)),
                Stream.of(
                    new RoundState.Measured(state.model().version(), fold.loss(), fold.metrics())))
            .toList(),
        holders);
  }

  private Reduction.Update received(Context context, Sent sent) {
    try {
      return new Reduction.Update(
          sent.blob() == null
              ? Base64.getDecoder().decode(sent.inline())
              : context.blobs(folder).get(sent.blob()),
          sent.rows(),
          sent.batches());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void tidy(Context context, RoundState before, RoundState now, List<Sent> sent)
      throws IOException {
    if (sent.stream().anyMatch(one -> one.blob() != null)) {
      context.blobs(folder).delete(STAGE + before.round());
    }
    for (RoundState.Model old : Arrays.asList(before.model(), before.best())) {
      if (old != null
          && old.path() != null
          && !old.equals(now.model())
          && !old.equals(now.best())) {
        context.blobs(folder).delete(nameOf(old.path()));
      }
    }
  }

  private RoundState.Phase phaseOf(int round) {
    return rounds == 0 || round > warmUp + rounds
        ? RoundState.Phase.CLOSING
        : round <= warmUp ? RoundState.Phase.WARM_UP : RoundState.Phase.MAIN;
  }

  /** Read once a round, so that all of a round's attempts use the same. */
  private static int batchSize(Context context, int otherwise) {
    JsonNode asked = own(context).reference(RoundState.BATCH_SIZE).get().value().as(JsonNode.class);
    return asked.isInt() && asked.asInt() >= 1 && asked.asInt() <= RoundState.MAX_BATCH_SIZE
        ? asked.asInt()
        : otherwise;
  }

  private static Plan stage(RoundState state) {
    return new Plan.Stage(
        stageOf(state.round()),
        IntStream.range(0, state.tasks())
            .mapToObj(task -> Plan.Task.of(new Turn(state.round(), task)))
            .toList());
  }

  private RoundState.Model store(Context context, int version, Json model) throws IOException {
    if (model.toString().length() <= INLINE_MODEL_CHARS) {
      return new RoundState.Model(version, model, null);
    }
    String name = "model-" + version + "-" + UUID.randomUUID() + ".json";
    context.blobs(folder).put(name, model.toString().getBytes(UTF_8));
    return new RoundState.Model(version, Json.NULL, context.blobs(folder).pathOf(name));
  }

  private Json load(Context context, RoundState.Model model) throws IOException {
    return model.path() == null
        ? model.inline()
        : Json.parse(
            new String(context.blobs(folder).get(nameOf(model.path())), UTF_8), Json.class);
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
