package dev.tenon.api.spec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.api.trainset.BuildSpec;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The specs of the built-in jobs, by their type. */
public final class Specs {
  private record Entry(Class<?> type, Function<Json, Object> read, Function<Object, Json> write) {
    Entry(Class<?> type, Function<Json, Object> read) {
      this(type, read, spec -> Json.of(Notation.REST.write(spec)));
    }
  }

  private Specs() {}

  private static @Nullable Entry find(String type) {
    return switch (type) {
      case JoinSpec.TYPE -> new Entry(JoinSpec.class, JoinSpec::from);
      case BuildSpec.TYPE -> new Entry(BuildSpec.class, BuildSpec::from, Json::of);
      case AggregateSpec.TYPE -> new Entry(AggregateSpec.class, AggregateSpec::from);
      case TrainSpec.TYPE -> new Entry(TrainSpec.class, TrainSpec::from);
      case ScoreSpec.TYPE -> new Entry(ScoreSpec.class, ScoreSpec::from);
      case ExecSpec.TYPE -> new Entry(ExecSpec.class, ExecSpec::from);
      default -> null;
    };
  }

  /** It is empty for a type that declares none, such as a user's own. */
  public static Optional<Options> options(String type) {
    return Optional.ofNullable(find(type)).map(entry -> Options.of(entry.type));
  }

  /** Reads any spec but a build's, in which options may also be nested as the releases had them. */
  public static <T> T read(Class<T> type, Json given) {
    return SpecReader.read(type, ReleaseSpecs.flat(given), Notation.REST);
  }

  /**
   * Returns the normal form, or refuses the spec. That of a type with no declared options is as it
   * is given.
   */
  public static Json checked(String type, Json given) {
    Entry entry = find(type);
    return entry == null ? given : entry.write.apply(entry.read.apply(given));
  }

  /** The same, but a spec with a mistake stays as it is, for its job to refuse. */
  public static Json normal(String type, Json given) {
    try {
      return checked(type, given);
    } catch (TenonException mistake) {
      return given;
    }
  }

  /** The normal form of a spec that any release has stored. */
  public static Json migrated(String type, Json stored) {
    try {
      return checked(type, ReleaseSpecs.withTodaysOptions(type, stored));
    } catch (TenonException mistake) {
      return stored;
    }
  }

  /**
   * With each file and folder that it names replaced, as by one that is absolute. It is not
   * checked.
   */
  public static Json withPaths(String type, Json given, UnaryOperator<String> change) {
    Entry entry = find(type);
    if (entry == null) {
      return given;
    }
    JsonNode fields =
        type.equals(BuildSpec.TYPE) ? given.as(JsonNode.class) : ReleaseSpecs.flat(given);
    Options.of(entry.type).replacePaths(fields, change);
    return Json.of(fields);
  }
}
