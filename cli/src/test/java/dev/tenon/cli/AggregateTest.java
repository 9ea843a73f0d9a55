package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AggregateTest {
  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Cli.write(dir.resolve("in.csv"), text);
  }

  private Cli aggregate(Path input, Object... options) {
    return Cli.tenon("aggregate", "--input", input, List.of(options));
  }

  private List<String> csv(Path input, Object... options) {
    return aggregate(input, "--csv", List.of(options)).ok().out().lines().toList();
  }

  @Test
  void printsATableCsvOrJson() throws IOException {
    Path input = file("shop,price\n10,0.1\n9,\n10,0.2\n\"a,b\",-3\n,1e3\n10,1\n");
    List<String> options =
        List.of(
            "--group-by",
            "shop",
            "--sum",
            "price",
            "--min",
            "price",
            "--max",
            "price",
            "--mean",
            "price");
    assertThat(csv(input, options))
        .containsExactly(
            "shop,count,sum_price,min_price,max_price,mean_price",
            ",1,1000,1000,1000,1000",
            "9,1,,,,",
            "10,3,1.3,0.1,1,0.4333333333333333",
            "\"a,b\",1,-3,-3,-3,-3");
    assertThat(
            aggregate(input, "--group-by", "shop", "--sum", "price", "--where", "shop=10", "--json")
                .ok()
                .out())
        .isEqualToIgnoringNewLines(
            "{\"groups\":[{\"shop\":\"10\",\"count\":3,\"sum_price\":1.3}],\"rows\":6,\"invalid\":0,\"groupCount\":1}");
    assertThat(aggregate(input, "--sum", "price").ok().out().lines())
        .containsExactly("count  sum_price", "    6      998.3");
  }

  @Test
  void sumsAreExactBeyondALongAndADouble() throws IOException {
    Path input =
        file("n\n" + "999999999999999999\n".repeat(10) + "1e30\n0.000000000000000000001\n-1e30\n");
    assertThat(csv(input, "--sum", "n", "--max", "n", "--range-bytes", "200"))
        .endsWith("13,9999999999999999990.000000000000000000001,1" + "0".repeat(30));
  }

  @Test
  void filtersCompareNumbersByValueAndTheRestAsText() throws IOException {
    Path input = file("id,day,n\n007,2024-01-31,9\n7,2024-02-01,10.0\nx,,\n");
    Map.of(
            "n>=10",
            "1,10",
            "n = 10",
            "1,10",
            "n<10",
            "1,9",
            "n!=9",
            "2,10",
            "id=007",
            "1,9",
            "day<2024-02",
            "1,9",
            "day=",
            "1,")
        .forEach(
            (filter, expected) ->
                assertThat(csv(input, "--sum", "n", "--where", filter))
                    .as(filter)
                    .endsWith(expected));
    assertThat(csv(input, "--where", "n>0", "--where", "n<10")).endsWith("1");
    aggregate(input, "--where", "id>1").refused("row 4", "'x' in id");
    aggregate(input, "--where", "n>1,5").refused("with a point");
    aggregate(input, "--where", "n").refused("is no filter");
  }

  @Test
  void decimalCommasAreReadRightlyOrRefusedByName() throws IOException {
    Path german = file("Umsatz\r\n\r\nort;preis\r\na;2\r\na;1,5\r\na;1.234,25\r\n");
    for (String option : List.of("--sum=preis", "--where=preis=2")) {
      aggregate(german, option, "--skip-invalid")
          .refused("row 5", "'1,5' in preis", "--decimal comma");
    }
    assertThat(csv(german, "--sum", "preis", "--decimal", "comma")).endsWith("3,1237.75");
    Path doubtful = file("ort;preis\na;1.234\n");
    aggregate(doubtful, "--sum", "preis").refused("'1.234'", "--decimal point or --decimal comma");
    assertThat(csv(doubtful, "--sum", "preis", "--decimal", "point")).endsWith("1,1.234");
    assertThat(csv(doubtful, "--sum", "preis", "--decimal", "comma")).endsWith("1,1234");
    aggregate(file("a,n\nx,\"1,234\"\n"), "--sum", "n").refused("'1,234'", "--decimal");
    aggregate(file("a;n\nx;0.125\n"), "--sum", "n", "--decimal", "comma")
        .refused("has a decimal point");
  }

  @Test
  void aSpreadsheetsRowOfTotalsIsPointedOut() throws IOException {
    Path input = file("k,n\r\na,1\r\nb,2\r\nTotal,3\r\n,\r\n");
    assertThat(aggregate(input, "--sum", "n").ok().err()).contains("row named 'Total'", "--where");
    assertThat(csv(input, "--sum", "n", "--where", "k!=Total")).endsWith("2,3");
    assertThat(aggregate(file("k,n\nTotal,1\nb,2\n"), "--sum", "n").ok().err()).isEmpty();
  }

  @Test
  void badInputIsNamedAndLeavesNothingBehind() throws IOException {
    Path input = file("k,n\na,1\nb,NaN\nc\nd,4\n");
    Path scratch = Files.createDirectory(dir.resolve("scratch"));
    aggregate(input, "--sum", "m").refused("has no column 'm'", "k, n");
    aggregate(input, "--sum", "n,n").refused("two columns named 'sum_n'");
    aggregate(input, "--sum", "n", "--scratch", scratch)
        .refused("in.csv, row 3", "'NaN' in n", "--skip-invalid");
    assertThat(scratch).isEmptyDirectory();
    Cli skipped = aggregate(input, "--sum", "n", "--skip-invalid", "--csv").ok();
    assertThat(skipped.out().lines()).endsWith("2,5");
    assertThat(skipped.err()).contains("Skipped 2 invalid rows", "row 3");
  }

  @Test
  void readsRecordsPackedFilesAndAJoinsBlocks() throws IOException {
    Path records =
        Cli.writeExamples(
            dir.resolve("r"),
            List.of(
                Map.of("k", "a", "f", 0.1f, "i", 2), Map.of("k", "a", "f", 0.2f), Map.of("i", -5)));
    assertThat(csv(records, "--group-by", "k", "--sum", "f,i", "--decimal", "comma"))
        .containsExactly("k,count,sum_f,sum_i", ",1,,-5", "a,2,0.3,2");
    aggregate(records, "--sum", "F").refused("has a value for 'F'");
    Path log = Cli.writeLog(dir.resolve("log.csv"), 100, 1);
    Path packed = dir.resolve("log.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      Files.copy(log, out);
    }
    assertThat(csv(packed, "--sum", "n", "--range-bytes", "50")).endsWith("100,4950");
    Cli.join(log, packed, dir.resolve("out"), "--block-rows", "7").ok();
    assertThat(csv(dir.resolve("out/leader"), "--sum", "n")).endsWith("100,4950");
  }

  @Test
  void groupsBeyondMemoryAndTheTrackerComeBackWhole() throws IOException {
    Path input =
        file(
            IntStream.range(0, 20_000)
                .mapToObj(at -> at % 10_000 + "," + at + "\n")
                .collect(Collectors.joining("", "k,n\n", "")));
    // So little memory makes more runs than one merge takes.
    try (LocalCluster cluster = new LocalCluster(dir, 64 << 10)) {
      Cli run = aggregate(input, "--group-by", "k", "--sum", "n", "--csv", cluster.server()).ok();
      assertThat(run.out().lines().skip(1).toList())
          .isEqualTo(
              IntStream.range(0, 10_000).mapToObj(at -> at + ",2," + (2 * at + 10_000)).toList());
      assertThat(run.err()).contains("groups.jsonl");
    }
    try (Stream<Path> left = Files.walk(dir)) {
      assertThat(left.filter(Files::isRegularFile).map(path -> path.getFileName().toString()))
          .containsExactlyInAnyOrder("in.csv", "groups.jsonl");
    }
  }
}
