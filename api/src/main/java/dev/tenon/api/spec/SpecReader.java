package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import dev.tenon.api.Checks;
import dev.tenon.api.TenonException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a spec of JSON, whether that has come from flags, a YAML file or a program. It gathers all
 * mistakes, each by its path, such as {@code add/0/label/window}.
 */
public final class SpecReader {
  private final Notation notation;
  private final Map<String, String> wrong = new LinkedHashMap<>();

  private SpecReader(Notation notation) {
    this.notation = notation;
  }

  /** Any spelling of a name is read. This one is used where a message offers a name. */
  public static <T> T read(Class<T> type, JsonNode given, Notation notation) {
    SpecReader reader = new SpecReader(notation);
    Object spec = reader.object(Options.of(type), given, "", Map.of());
    if (!reader.wrong.isEmpty()) {
      throw new TenonException(reader.wrong);
    }
    return type.cast(requireNonNull(spec));
  }

  /** A record with these options, as names and values in turn, and the defaults of all others. */
  public static <T> T with(Class<T> type, Object... options) {
    Map<Object, Object> given = new HashMap<>();
    for (int at = 0; at < options.length; at += 2) {
      given.put(options[at], options[at + 1]);
    }
    return of(
        type,
        option -> given.containsKey(option.name()) ? given.get(option.name()) : option.usual());
  }

  /**
   * A copy with another value for one option, as JSON or Java has it. Only that value is checked.
   */
  @SuppressWarnings("unchecked")
  public static <T extends Record> T changed(T spec, String name, Object value) {
    Options options = Options.of(spec.getClass());
    Declared changed = options.find(name);
    if (changed == null) {
      throw new TenonException(
          Map.of(name, Names.unknown(name, options.all().stream().map(Declared::name).toList())));
    }
    Object read = OptionValues.read(changed, Notation.REST.json(value));
    return (T)
        of(
            spec.getClass(),
            option -> option.name().equals(changed.name()) ? read : option.in(spec));
  }

  /** A record whose options have the values that the function gives, which are not checked. */
  public static <T> T of(Class<T> type, Function<Declared, @Nullable Object> values) {
    return type.cast(new SpecReader(Notation.REST).make(Options.of(type), values, null));
  }

  private static String below(String path, Object name) {
    return path.isEmpty() ? name.toString() : path + "/" + name;
  }

  /**
   * Returns null after a mistake. The others are the kinds of step that could stand in its place.
   */
  private @Nullable Object object(
      Options options, JsonNode given, String path, Map<String, Options> others) {
    if (!given.isObject()) {
      wrong.put(
          path,
          "Fields such as "
              + notation.of(options.all().get(0))
              + " are needed here, each with a colon and its value.");
      return null;
    }
    int before = wrong.size();
    Map<String, String> paths = new HashMap<>();
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Map.Entry<String, JsonNode> field : given.properties()) {
      Declared option = options.find(field.getKey());
      String own = below(path, field.getKey());
      if (option == null) {
        wrong.put(own, unknown(options, field.getKey(), others));
      } else if (paths.put(option.name(), own) != null) {
        wrong.put(own, "--" + option.flag() + " is given twice.");
      } else if (!field.getValue().isNull()) {
        values.put(option.name(), value(option, field.getValue(), own));
      }
    }
    for (Declared option : options.all()) {
      paths.putIfAbsent(option.name(), below(path, notation.of(option)));
      if (option.has(Option.Trait.REQUIRED) && !values.containsKey(option.name())) {
        wrong.putIfAbsent(paths.get(option.name()), "--" + option.flag() + " is missing.");
      }
    }
    if (wrong.size() > before) {
      return null;
    }
    Object made =
        make(
            options,
            option ->
                values.containsKey(option.name()) && !options.withheld.contains(option)
                    ? values.get(option.name())
                    : option.usual(),
            (name, why) -> wrong.putIfAbsent(paths.getOrDefault(name, path), why));
    return wrong.size() > before ? null : made;
  }

  /** An option of another kind of step is no misspelling, so the nearest name would mislead. */
  private String unknown(Options options, String name, Map<String, Options> others) {
    List<String> kinds =
        others.keySet().stream()
            .filter(kind -> requireNonNull(others.get(kind)).find(name) != null)
            .toList();
    return kinds.isEmpty()
        ? Names.unknown(name, options.all().stream().map(notation::of).toList())
        : "A "
            + Names.plain(options.type.getSimpleName())
            + " takes no '"
            + name
            + "'; that is for "
            + String.join(" and ", kinds)
            + ".";
  }

  private @Nullable Object value(Declared option, JsonNode given, String path) {
    Map<String, Options> inner = option.inner();
    try {
      return switch (option.kind()) {
        case OBJECT -> object(inner.values().iterator().next(), given, path, Map.of());
        case OBJECTS -> objects(option, given, path);
        case STEPS -> steps(option, given, path);
        case SPAN ->
            OptionValues.read(
                option,
                notation == Notation.REST && given.asText().matches("[0-9][0-9_]{0,16}")
                    ? LongNode.valueOf(Long.parseLong(given.asText().replace("_", "")))
                    : given);
        default -> OptionValues.read(option, given);
      };
    } catch (TenonException e) {
      wrong.put(path, String.valueOf(e.getMessage()));
      return null;
    }
  }

  private Map<String, @Nullable Object> objects(Declared option, JsonNode given, String path) {
    if (!given.isObject() || given.isEmpty()) {
      throw badInput("--%s takes lines such as %s.", option.flag(), option.label());
    }
    Options item = option.inner().values().iterator().next();
    Map<String, @Nullable Object> all = new LinkedHashMap<>();
    given.forEachEntry(
        (name, one) -> all.put(name, object(item, one, below(path, name), Map.of())));
    return Collections.unmodifiableMap(all);
  }

  private List<@Nullable Object> steps(Declared option, JsonNode given, String path) {
    if (!given.isArray() || given.isEmpty() || given.size() > option.option().max()) {
      throw badInput(
          "--%s takes a list of 1 to %.0f steps, each after a dash.",
          option.flag(), option.option().max());
    }
    Map<String, Options> kinds = option.inner();
    List<@Nullable Object> steps = new ArrayList<>();
    for (JsonNode holder : given) {
      String own = below(path, steps.size());
      String name = holder.isObject() && holder.size() == 1 ? holder.fieldNames().next() : null;
      Options kind = name == null ? null : kinds.get(Names.plain(name));
      if (kind == null) {
        wrong.put(
            own,
            name != null
                ? Names.unknown(name, kinds.keySet())
                : "Each step is one of "
                    + Names.either(List.copyOf(kinds.keySet()))
                    + ", after a dash of its own.");
      }
      steps.add(
          kind == null
              ? null
              : object(kind, holder.elements().next(), below(own, requireNonNull(name)), kinds));
    }
    return Collections.unmodifiableList(steps);
  }

  /**
   * Builds a record and its groups, and tells of the rules that they break unless there is no one
   * to tell.
   */
  private Object make(
      Options options,
      Function<Declared, @Nullable Object> values,
      @Nullable BiConsumer<String, String> broken) {
    return make(
        options.type,
        Stream.concat(options.all().stream(), options.withheld.stream()).toList(),
        0,
        values,
        broken);
  }

  /** The options are those that lie in this record, which is so many groups deep. */
  private Object make(
      Class<?> type,
      List<Declared> options,
      int depth,
      Function<Declared, @Nullable Object> values,
      @Nullable BiConsumer<String, String> broken) {
    List<RecordComponent> parts = Options.of(type).parts;
    @Nullable Object[] arguments = new Object[parts.size()];
    for (int at = 0; at < arguments.length; at++) {
      String name = parts.get(at).getName();
      List<Declared> own =
          options.stream()
              .filter(option -> option.route().get(depth).getName().equals(name))
              .toList();
      if (!own.isEmpty()) {
        arguments[at] =
            own.get(0).route().size() == depth + 1
                ? values.apply(own.get(0))
                : make(parts.get(at).getType(), own, depth + 1, values, broken);
      }
    }

    Object made;
    try {
      made =
          type.getConstructor(parts.stream().map(RecordComponent::getType).toArray(Class<?>[]::new))
              .newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    if (broken != null && made instanceof Checked checked) {
      Checks checks = new Checks();
      checked.check(checks);
      // The rules of a group know nothing of its prefix.
      String prefix =
          depth > 0 && options.get(0).isTwin()
              ? options.get(0).route().get(0).getAnnotation(Group.class).prefix() + "-"
              : "";
      checks
          .wrong()
          .forEach(
              (name, why) ->
                  broken.accept(
                      Names.camel(prefix + name), why.replaceFirst("^--", "--" + prefix)));
    }
    return made;
  }
}
