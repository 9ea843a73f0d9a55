package dev.tenon.tracker.remote;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.Cells;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A call of one of the tracker's methods, as its name and JSON arguments.
 *
 * @param lease of an attempt's call on the sources, as JSON; other calls have none
 */
public record RemoteCall(String method, List<String> arguments, @Nullable String lease) {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteCall.class);

  /** All that can be called. */
  private static final Map<Class<?>, Function<Link, Object>> TARGETS =
      Map.of(
          Tracker.class,
          Link::tracker,
          Dispatch.class,
          Link::dispatch,
          Cells.class,
          Link::cells,
          Sources.class,
          Link::sources,
          Feeds.class,
          Link::feeds,
          Datasets.class,
          Link::datasets);

  private static final Map<String, Method> METHODS =
      TARGETS.keySet().stream()
          .flatMap(type -> Stream.of(type.getMethods()))
          .filter(method -> !Modifier.isStatic(method.getModifiers()))
          .collect(Collectors.toMap(RemoteCall::nameOf, method -> method));

  public RemoteCall {
    if (method == null || arguments == null || arguments.stream().anyMatch(Objects::isNull)) {
      throw badInput("A call needs its method and arguments.");
    }
  }

  static RemoteCall of(Method method, Object[] arguments, @Nullable LeaseId lease) {
    return new RemoteCall(
        nameOf(method),
        Stream.of(arguments).map(argument -> Json.of(argument).toString()).toList(),
        lease == null ? null : Json.of(lease).toString());
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  private Method target() {
    Method target = METHODS.get(method);
    if (target == null
        || target.getParameterCount() != arguments.size()
        || (lease != null && target.getDeclaringClass() != Sources.class)) {
      throw badInput("This master does not know the call %.80s; upgrade it.", method);
    }
    return target;
  }

  /**
   * Whether a worker's loop or a task's context makes such calls. A task changes state and sources
   * only under its lease.
   */
  public boolean servesWorkers() {
    Method target = target();
    int leased = List.of(target.getParameterTypes()).indexOf(LeaseId.class);
    return target.getDeclaringClass() == Dispatch.class
        || lease != null
        || (target.getDeclaringClass() == Cells.class
            && (leased < 0 || Json.parse(arguments.get(leased), LeaseId.class) != null));
  }

  public boolean carriesHeartbeat() {
    return List.of(target().getParameterTypes()).contains(Heartbeat.class);
  }

  /**
   * The result after a {@code +}, or a failure after a {@code -}. The master is null while it
   * starts.
   */
  public String answer(@Nullable Link master) {
    try {
      return "+" + Json.of(invoke(master));
    } catch (ReflectiveOperationException | RuntimeException e) {
      Throwable cause = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
      if (!(cause instanceof TenonException)) {
        LOG.error("The call {} failed; its caller is told so.", method, cause);
      }
      return "-" + Json.of(Failure.of(cause));
    }
  }

  private @Nullable Object invoke(@Nullable Link master) throws ReflectiveOperationException {
    if (master == null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, "The master is starting; try again.");
    }
    Method target = target();
    Object[] values =
        IntStream.range(0, arguments.size())
            .mapToObj(at -> Json.parse(arguments.get(at), target.getGenericParameterTypes()[at]))
            .toArray();
    return target.invoke(
        lease != null
            ? master.sources(Json.parse(lease, LeaseId.class))
            : requireNonNull(TARGETS.get(target.getDeclaringClass())).apply(master),
        values);
  }

  /** Throws the failure that an answer holds. */
  public @Nullable Object result(String answer) {
    if (answer.startsWith("-")) {
      throw Json.parse(answer.substring(1), Failure.class).toException();
    }
    Method target = target();
    return target.getReturnType() == void.class
        ? null
        : Json.parse(answer.substring(1), target.getGenericReturnType());
  }
}
