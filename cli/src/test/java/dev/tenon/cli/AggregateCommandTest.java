package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AggregateCommandTest {
  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Logs.write(dir.resolve("in.csv"), text);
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
            aggregate(
                    input,
                    "--group-by",
                    "shop",
                    "--sum",
                    "price",
                    "--where",
                    "shop = '10'",
                    "--json")
                .ok()
                .out())
        .isEqualToIgnoringNewLines(
            "{\"groups\":[{\"shop\":\"10\",\"count\":3,\"sum_price\":1.3}],\"rows\":3,\"invalid\":0,\"groupCount\":1}");
    assertThat(aggregate(input, "--sum", "price").ok().out().lines())
        .containsExactly("count  sum_price", "    6      998.3");
  }

  @Test
  void aSpreadsheetsRowOfTotalsIsNotCountedTwice() throws IOException {
    Path input = file("k,n\r\na,1\r\nb,2\r\nTotal,3\r\n,\r\n");
    aggregate(input, "--sum", "n").refused("row 4 is named 'Total'", "k is distinct from 'Total'");
    assertThat(aggregate(input, "--sum", "n", "--where", "k != 'Total'").ok().err()).isEmpty();
    assertThat(csv(input, "--sum", "n", "--where", "k != 'Total'")).endsWith("2,3");
    assertThat(csv(input, "--sum", "n", "--group-by", "k")).contains("Total,1,3");
    aggregate(file("k;n\na;1,5\nb;2\nSumme:;3,5\n"), "--decimal", "comma").refused("twice");
    assertThat(aggregate(file("k,n\na,1\nsum,7\n"), "--sum", "n").ok().err())
        .contains("row named 'sum'", "--where");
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
