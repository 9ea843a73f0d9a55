package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YamlFileTest {
  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Files.writeString(dir.resolve("f.yaml"), text);
  }

  @Test
  void aNullIsNoValueExceptWhereOnlyATextCanBeMeant() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("n.yaml"),
            "mark: NULL\ntime: ~\nkey: [NULL, 010]\nnot-null: null\nnull: ~\n");
    assertThat(YamlFile.readAsTyped(file).tree())
        .hasToString(
            "{\"mark\":null,\"time\":null,\"key\":[\"NULL\",\"010\"],\"not-null\":\"null\",\"null\":\"~\"}");
  }

  @Test
  void anAliasIsItsAnchorsValueAndAMappingsOwnFieldsWinOverMergedOnes() throws IOException {
    Path file =
        file(
            """
            a: &step {input: f.csv, key: &keys [u, v], null: &missing 010}
            b: {input: g.csv, <<: *step, also: [*keys, *missing]}
            """);
    assertThat(YamlFile.readAsTyped(file).tree().get("b").toString().replace('"', '\''))
        .isEqualTo("{'input':'g.csv','also':[['u','v'],'010'],'key':['u','v'],'null':'010'}");
    assertThat(YamlFile.read(file).tree().at("/b/null").isInt()).isTrue();
    assertThat(YamlFile.read(file).places().lines())
        .containsEntry("b/input", 2)
        .containsEntry("b/key", 1);
  }

  @Test
  void aliasesCannotGrowWithoutEnd() {
    String doubling =
        IntStream.range(0, 40)
            .mapToObj(at -> "a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(at + 1, at))
            .collect(Collectors.joining("", "a0: &a0 " + "x".repeat(1000) + "\n", ""));
    for (String text : List.of(doubling, "a: &a [*a]", "a: &a {<<: *a}")) {
      assertThatThrownBy(() -> YamlFile.read(file(text))).hasMessageContaining("has aliases");
    }
  }

  @Test
  void aMistakeNamesItsLineAndShowsNoValue() {
    for (String second : List.of("b: *secret", "a: secret", "<<: secret")) {
      assertThatThrownBy(() -> YamlFile.read(file("a: 1\n" + second)))
          .hasMessageEndingWith("is not valid YAML near line 2.");
    }
  }
}
