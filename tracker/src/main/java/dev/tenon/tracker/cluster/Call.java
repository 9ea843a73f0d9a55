package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.service.Cells;
import dev.tenon.tracker.service.Link;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A call of one of the tracker's methods, sent to a master as its name and JSON arguments. */
final class Call implements Callable<String>, IdentifiedDataSerializable, HazelcastInstanceAware {
  static final int FACTORY = 7401;
  private static final int PLAIN = 1;
  private static final int WITH_LEASE = 2;

  /** Names the executor, and the master's {@link Link} in its user context. */
  static final String SERVICE = "tenon.calls";

  private static final Logger LOG = LoggerFactory.getLogger(Call.class);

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
          .collect(Collectors.toMap(Call::nameOf, method -> method));

  private String method = "";
  private String[] arguments = {};
  private @Nullable Link master;

  /** Of an attempt's call on the sources, as JSON. Other calls have none, on the wire too. */
  private @Nullable String lease;

  /** A call that is about to be read. */
  Call(int classId) {
    lease = classId == WITH_LEASE ? "" : null;
  }

  Call(Method method, Object[] arguments, @Nullable LeaseId lease) {
    this.lease = lease == null ? null : Json.of(lease).toString();
    this.method = nameOf(method);
    this.arguments =
        Stream.of(arguments).map(argument -> Json.of(argument).toString()).toArray(String[]::new);
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  /** The result after a {@code +}, or a failure after a {@code -}. */
  @Override
  public String call() {
    try {
      return "+" + Json.of(invoke());
    } catch (ReflectiveOperationException | RuntimeException e) {
      Throwable cause = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
      if (!(cause instanceof TenonException)) {
        LOG.error("The call {} failed; its caller is told so.", method, cause);
      }
      return "-" + Json.of(Failure.of(cause));
    }
  }

  private @Nullable Object invoke() throws ReflectiveOperationException {
    Method target = METHODS.get(method);
    if (master == null) {
      throw new TenonException(ErrorCode.UNAVAILABLE, "The master is starting; try again.");
    }
    if (target == null || target.getParameterCount() != arguments.length) {
      throw badInput("This master does not know the call %.80s; upgrade it.", method);
    }
    Object[] values =
        IntStream.range(0, arguments.length)
            .mapToObj(at -> Json.parse(arguments[at], target.getGenericParameterTypes()[at]))
            .toArray();
    return target.invoke(
        lease != null
            ? master.sources(Json.parse(lease, LeaseId.class))
            : requireNonNull(TARGETS.get(target.getDeclaringClass())).apply(master),
        values);
  }

  static @Nullable Object result(String answer, Method method) {
    if (answer.startsWith("-")) {
      throw Json.parse(answer.substring(1), Failure.class).toException();
    }
    return method.getReturnType() == void.class
        ? null
        : Json.parse(answer.substring(1), method.getGenericReturnType());
  }

  @Override
  public void setHazelcastInstance(HazelcastInstance member) {
    master = (Link) member.getUserContext().get(SERVICE);
  }

  @Override
  public int getFactoryId() {
    return FACTORY;
  }

  @Override
  public int getClassId() {
    return lease == null ? PLAIN : WITH_LEASE;
  }

  @Override
  public void writeData(ObjectDataOutput out) throws IOException {
    out.writeString(method);
    out.writeStringArray(arguments);
    if (lease != null) {
      out.writeString(lease);
    }
  }

  @Override
  public void readData(ObjectDataInput in) throws IOException {
    method = in.readString();
    arguments = in.readStringArray();
    lease = lease == null ? null : in.readString();
  }
}
