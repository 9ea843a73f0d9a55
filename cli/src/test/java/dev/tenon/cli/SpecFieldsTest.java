package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.join.PartySpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.rest.Installation;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpecFieldsTest {
  private static Stream<String> fieldsOf(Class<?> record) {
    return Stream.of(record.getRecordComponents())
        .map(RecordComponent::getName)
        .map(name -> name.equals("isPrivate") ? "private" : name);
  }

  private static List<String> described(String type) {
    return SpecFields.of(type).stream().map(Installation.SpecField::name).toList();
  }

  @Test
  void theFormHasEveryOptionOfItsSpecAndNoOther() {
    Set<String> join =
        Stream.of(
                fieldsOf(JoinSpec.class),
                fieldsOf(InputSpec.class),
                fieldsOf(PartySpec.class),
                fieldsOf(JoinSpec.Options.class)
                    .filter(name -> !name.matches("input|party|parquet.*")),
                fieldsOf(InputSpec.class)
                    .map(
                        name ->
                            "follower" + Character.toUpperCase(name.charAt(0)) + name.substring(1)))
            .flatMap(names -> names)
            .filter(name -> !name.equals("options"))
            .collect(Collectors.toSet());
    assertThat(described("join")).containsExactlyInAnyOrderElementsOf(join);
    Map.of("train", TrainSpec.class, "score", ScoreSpec.class)
        .forEach(
            (type, spec) ->
                assertThat(described(type))
                    .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(fieldsOf(spec), fieldsOf(InputSpec.class))
                            .filter(name -> !name.equals("reading"))
                            .toList()));
  }
}
