package dev.tenon.api.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tenon.api.join.JoinInput;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options that a record declares, with those of its groups. */
public final class Options {
  private static final ClassValue<Options> OF =
      new ClassValue<>() {
        @Override
        protected Options computeValue(Class<?> type) {
          return new Options(type);
        }
      };

  final Class<?> type;
  final List<RecordComponent> parts;
  private final List<Declared> all = new ArrayList<>();
  private final Map<String, Declared> byName = new HashMap<>();

  /** The options that its groups declare and that it does not offer. */
  final List<Declared> withheld = new ArrayList<>();

  private Options(Class<?> type) {
    this.type = type;
    parts = List.of(type.getRecordComponents());
    for (RecordComponent part : parts) {
      Option option = part.getAnnotation(Option.class);
      Group group = part.getAnnotation(Group.class);
      if (option != null) {
        all.add(Declared.of(part, option));
      } else if (group != null) {
        Options inner = of(part.getType());
        inner.withheld.forEach(one -> withheld.add(one.under(part, group.prefix())));
        for (Declared one : inner.all) {
          (List.of(group.without()).contains(one.name()) ? withheld : all)
              .add(one.under(part, group.prefix()));
        }
      }
    }
    for (Declared one : all) {
      if (byName.put(one.flag(), one) != null) {
        throw new IllegalStateException(type + " declares " + one.flag() + " twice");
      }
    }
    all.forEach(one -> byName.putIfAbsent(Names.plain(one.name()), one));
  }

  public static Options of(Class<?> type) {
    return OF.get(type);
  }

  /** In the order of their declarations. */
  public List<Declared> all() {
    return Collections.unmodifiableList(all);
  }

  /** By its flag or its name, with dashes, underscores or capitals. */
  public @Nullable Declared find(String name) {
    return byName.get(Names.plain(name));
  }

  /** Replaces the paths in a spec that has not been checked yet. */
  public void replacePaths(JsonNode spec, UnaryOperator<String> change) {
    for (Map.Entry<String, JsonNode> field : spec.properties()) {
      Declared option = find(field.getKey());
      JsonNode value = field.getValue();
      if (option == null || value.isNull()) {
        continue;
      }
      if (option.kind() == Declared.Kind.PATH && value.isValueNode()) {
        if (option.type() == String.class
            || JoinInput.of(value.asText()) instanceof JoinInput.Files) {
          field.setValue(TextNode.valueOf(change.apply(value.asText())));
        }
      } else {
        option
            .inner()
            .forEach(
                (name, inner) ->
                    (switch (option.kind()) {
                          case STEPS ->
                              value
                                  .valueStream()
                                  .flatMap(step -> step.properties().stream())
                                  .filter(step -> Names.plain(step.getKey()).equals(name))
                                  .map(Map.Entry::getValue);
                          case OBJECTS -> value.valueStream();
                          default -> Stream.of(value);
                        })
                        .forEach(part -> inner.replacePaths(part, change)));
      }
    }
  }
}
