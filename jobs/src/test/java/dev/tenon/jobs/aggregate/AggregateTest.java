package dev.tenon.jobs.aggregate;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeExamples;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spec.Specs;
import dev.tenon.testing.JobRun;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregateTest {
  @TempDir Path dir;

  private JobRun aggregate(Path input, Object... options) {
    return JobRun.of(
        new AggregateJob(),
        spec -> JobRequest.of(AggregateSpec.TYPE, AggregateSpec.from(spec)),
        "input",
        input,
        List.of(options));
  }

  /** Each group's values, with commas between them. */
  private List<String> csv(Path input, Object... options) {
    JsonNode groups = aggregate(input, options).ok().result().as(JsonNode.class).get("groups");
    return groups
        .valueStream()
        .map(
            group ->
                group
                    .valueStream()
                    .map(
                        value ->
                            value.isNumber()
                                ? value.decimalValue().toPlainString()
                                : value.asText(""))
                    .collect(Collectors.joining(",")))
        .toList();
  }

  private Path file(String text) throws IOException {
    return write(dir.resolve("in.csv"), text);
  }

  @Test
  void sumsAreExactBeyondALongAndADouble() throws IOException {
    Path input =
        file("n\n" + "999999999999999999\n".repeat(10) + "1e30\n0.000000000000000000001\n-1e30\n");
    assertThat(csv(input, "sum", List.of("n"), "max", List.of("n"), "rangeBytes", 200))
        .endsWith("13,9999999999999999990.000000000000000000001,1" + "0".repeat(30));
  }

  private Path mixedCells() throws IOException {
    return file("id,the day,n\n007,2024-01-31,9\n7,2024-02-01,10.0\nit's,,\n");
  }

  @Test
  void theConditionIsSql() throws IOException {
    Path input = mixedCells();
    assertThat(csv(input, "sum", List.of("n"), "where", "n = 10 or id = '007'")).endsWith("2,19");
    assertThat(csv(input, "sum", List.of("n"), "where", "n != 9")).endsWith("1,10");
    assertThat(csv(input, "where", "\"the day\" is null")).endsWith("1");
    aggregate(input, "where", "id > 1").refused("row 4", "'it's'", "needs a number");
    aggregate(input, "where", "m > 1").refused("'m'");
    assertThatThrownBy(
            () -> AggregateSpec.from(Json.of(Map.of("input", "/a", "where", List.of("n>0")))))
        .hasMessageContaining("one value, and no list");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "n>=10|1|10",
        "n == 1e1|1|10",
        "n<10|1|9",
        "n!=9|2|10",
        "id=007|1|9",
        "id=it's|1|",
        "id!='007'|2|10",
        "the day<2024-02|1|9",
        "the day=|1|",
        "the day!=|2|19"
      })
  void aFilterThatAReleaseStoredKeepsItsMeaning(String filter, long rows, String sum)
      throws IOException {
    Json stored =
        Json.of(
            Map.of(
                "input", mixedCells().toString(),
                "where", List.of(filter),
                "reading", Map.of("where", "n is null or n < 100")));
    String sql = AggregateSpec.from(Specs.migrated(AggregateSpec.TYPE, stored)).reading().where();
    assertThat(sql).endsWith("and (n is null or n < 100)");
    assertThat(csv(mixedCells(), "sum", List.of("n"), "where", sql))
        .containsExactly(rows + "," + Objects.toString(sum, ""));
  }

  @Test
  void decimalCommasAreReadRightlyOrRefusedByName() throws IOException {
    Path german = file("Umsatz\r\n\r\nort;preis\r\na;2\r\na;1,5\r\na;1.234,25\r\n");
    for (List<?> option :
        List.of(List.of("sum", List.of("preis")), List.of("where", "preis = 2"))) {
      aggregate(german, option, "skipInvalid", true).refused("row 5", "'1,5'", "--decimal comma");
    }
    assertThat(csv(german, "sum", List.of("preis"), "where", "preis > 1.6", "decimal", "COMMA"))
        .endsWith("2,1236.25");
    assertThat(csv(german, "sum", List.of("preis"), "decimal", "COMMA")).endsWith("3,1237.75");
    Path doubtful = file("ort;preis\na;1.234\n");
    aggregate(doubtful, "sum", List.of("preis"))
        .refused("'1.234'", "--decimal point or --decimal comma");
    aggregate(doubtful, "where", "preis > 100").refused("'1.234'", "--decimal point or");
    assertThat(csv(doubtful, "where", "preis > 100", "decimal", "COMMA")).containsExactly("1");
    assertThat(csv(doubtful, "sum", List.of("preis"), "decimal", "POINT")).endsWith("1,1.234");
    assertThat(csv(doubtful, "sum", List.of("preis"), "decimal", "COMMA")).endsWith("1,1234");
    aggregate(file("a,n\nx,\"1,234\"\n"), "sum", List.of("n")).refused("'1,234'", "--decimal");
    aggregate(file("a;n\nx;0.125\n"), "sum", List.of("n"), "decimal", "COMMA")
        .refused("has a decimal point");
  }

  @Test
  void readsRecordsPackedFilesAndAJoinsBlocks() throws IOException {
    Path records =
        writeExamples(
            dir.resolve("r"),
            List.of(
                Map.of("k", "a", "f", 0.1f, "i", 2), Map.of("k", "a", "f", 0.2f), Map.of("i", -5)));
    assertThat(csv(records, "groupBy", List.of("k"), "sum", List.of("f", "i"), "decimal", "COMMA"))
        .containsExactly(",1,,-5", "a,2,0.3,2");
    aggregate(records, "sum", List.of("F")).refused("has a value for 'F'");
    Path log = writeLog(dir.resolve("log.csv"), 100, 1);
    Path packed = dir.resolve("log.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      Files.copy(log, out);
    }
    assertThat(csv(packed, "sum", List.of("n"), "rangeBytes", 50)).endsWith("100,4950");
    join(log, packed, dir.resolve("out"), "blockRows", 7).ok();
    assertThat(csv(dir.resolve("out/leader"), "sum", List.of("n"))).endsWith("100,4950");
  }
}
