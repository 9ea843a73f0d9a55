package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.formats.block.Digest;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that the sides write differently: {@code --key-as} and {@code --or-key}. */
class OtherSpellingsTest {
  @TempDir Path dir;
  Joins joins;

  @BeforeEach
  void start() {
    joins = new Joins(dir);
  }

  @AfterEach
  void stop() {
    joins.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "PARQUET"})
  void matchesRewrittenKeysAndKeepsEachRecordsOwn(String format) throws IOException {
    String leader = "id,l\nAnn@x.org,a\nbob@x.org,b\n";
    String options =
        "'keyAs': ['trim', 'lower', 'sha256'], 'negativeRate': 1, 'outFormat': '" + format + "'";
    JoinReport report = joins.ok(leader, "id,f\nANN@X.ORG,c\n", options);
    assertThat(report.keys().steps()).containsOnlyKeys("leader", "follower");
    assertThat(joins.rows("follower")).hasSize(2).first().asString().contains("ANN@X.ORG");
    assertThat(JoinExplanation.of(Storage.anywhere(), joins.out, List.of("ann@X.org")).follower())
        .singleElement()
        .matches(row -> row.fate().startsWith("matched"));

    joins.ok(leader, "id,f\nANN@X.ORG,c\n", options + ", 'merge': true");
    assertThat(joins.rows("merged").get(0))
        .startsWith("{'id':'Ann@x.org','l':'a','follower_id':'ANN@X.ORG','f':'c'");
  }

  @Test
  void oneSideMayBeHashedAlreadyAndWhatIsNoNumberIsTold() throws IOException {
    String hashed =
        HexFormat.of().formatHex(Digest.sha256().digest(Bytes.of("+14155552671").copy()));
    JoinReport report =
        joins.ok(
            "id\n(415) 555-2671\nask me\n",
            "id\n" + hashed + "\n",
            "'keyAs': ['phone:US', 'sha256'], 'followerKeyAs': ['none']");
    assertThat(report.pairs()).isOne();
    assertThat(report.warnings())
        .anyMatch(
            warning ->
                warning.startsWith("1 row(s) have a value in 'id' that --key-as cannot read")
                    && warning.endsWith("row 3."));
  }

  @Test
  void foldersThatWereMadeByTheWrittenKeyLoseNoMatch() throws IOException {
    Logs.write(dir.resolve("l/partition_0000/a.csv"), "id\nA\n");
    Logs.write(dir.resolve("l/partition_0001/a.csv"), "id\nB\n");
    Logs.write(dir.resolve("f/partition_0000/a.csv"), "id\nb\n");
    Logs.write(dir.resolve("f/partition_0001/a.csv"), "id\na\n");
    assertThat(joins.ok(dir.resolve("l"), dir.resolve("f"), "'keyAs': ['lower']").pairs())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"ALL,0", "ALL,1048576", "FIRST,1048576", "LAST,0"})
  void aLeaderRowTakesThePartnersOfItsFirstKeyThatHasAny(
      JoinSpec.Duplicates duplicates, long memory) throws IOException {
    Random random = new Random(3);
    List<List<String>> leaders = people(random, 1500);
    List<List<String>> followers = people(random, 12_000);
    List<String> expected = new ArrayList<>();
    Set<List<String>> eligible = new HashSet<>();
    long[] byKey = new long[2];
    for (List<String> leader : leaders) {
      List<List<String>> found = List.of();
      for (int key = 0; key < 2 && found.isEmpty(); key++) {
        int column = key;
        found =
            followers.stream()
                .filter(
                    follower ->
                        !leader.get(column).isEmpty()
                            && leader.get(column).equals(follower.get(column)))
                .toList();
        eligible.addAll(found);
        int from = duplicates == JoinSpec.Duplicates.LAST ? Math.max(0, found.size() - 1) : 0;
        for (List<String> follower :
            found.subList(
                from,
                duplicates == JoinSpec.Duplicates.FIRST
                    ? Math.min(1, found.size())
                    : found.size())) {
          expected.add(leader.get(2) + ">" + follower.get(2));
          byKey[key]++;
        }
      }
    }
    JoinReport report =
        joins.ok(
            csv(leaders),
            csv(followers),
            Map.of(
                "orKeys",
                List.of(List.of("tel")),
                "merge",
                true,
                "duplicates",
                duplicates,
                "memory",
                memory));
    assertThat(
            joins.rows("merged").stream()
                .map(row -> row.replaceAll(".*'row':'(\\d+)'.*'follower_row':'(\\d+)'.*", "$1>$2")))
        .isEqualTo(expected);
    assertThat(report.keys().pairs())
        .containsExactly(Map.entry("id", byKey[0]), Map.entry("tel", byKey[1]));
    assertThat(report.follower().matched() + report.follower().duplicate())
        .isEqualTo(eligible.size());
  }

  private static List<List<String>> people(Random random, int rows) {
    return IntStream.range(0, rows)
        .mapToObj(
            row ->
                List.of(
                    random.nextInt(5) == 0 ? "" : "m" + random.nextInt(9000),
                    random.nextInt(5) == 0 ? "" : "t" + random.nextInt(9000),
                    "" + row))
        .toList();
  }

  private static String csv(List<List<String>> rows) {
    return rows.stream()
        .map(row -> String.join(",", row) + "\n")
        .collect(Collectors.joining("", "id,tel,row\n", ""));
  }

  @Test
  void attributionCountsItsKeysTooAndExactRefusesARepeatOfAnyKey() throws IOException {
    String log = "id,tel,event_time\na,1,100\nb,1,101\n";
    assertThat(
            joins
                .ok(
                    log,
                    "id,tel,event_time\na,,102\nc,1,103\nd,1,104\n",
                    "'joiner': 'ATTRIBUTION', 'orKeys': [['tel']]")
                .keys()
                .pairs())
        .isEqualTo(Map.of("id", 1L, "tel", 2L));
    assertThat(joins.refused(log, log, "'orKeys': [['tel']], 'duplicates': 'ERROR'"))
        .contains("repeats the key '1'");
  }
}
