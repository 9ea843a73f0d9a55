package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinReport;
import dev.tenon.formats.input.Listing;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters, choices of columns, and columns from folders, in every format. */
class ChoosingTest {
  private static final String IDS = "id,y\na,1\nb,0\nc,1\n";

  @TempDir Path dir;
  private Joins joins;

  @BeforeEach
  void start() {
    joins = new Joins(dir);
  }

  @AfterEach
  void stop() {
    joins.close();
  }

  /** One file of these rows. */
  private Path convert(String csv, Format format) throws IOException {
    joins.ok(csv, csv, "'outFormat': '" + format + "'");
    return Listing.under(Storage.anywhere(), joins.out.resolve("leader")).get(0).toPath();
  }

  private Path folders(Format format) throws IOException {
    Path root = dir.resolve("top=1/" + format);
    Logs.write(
        root.resolve("dt=2024-03-01/region=eu%2Fwest/part"),
        Files.readAllBytes(convert("id,x\na,1\n", format)));
    Logs.write(
        root.resolve("dt=2024-03-02/region=__HIVE_DEFAULT_PARTITION__/part"),
        Files.readAllBytes(convert("id,x\nb,2\n", format)));
    return root;
  }

  @ParameterizedTest
  @EnumSource
  void aFilterActsBeforeMatchingAndIsCounted(Format format) throws IOException {
    Path leader = convert("id,bid,is_bot,note\na,10,0,x\nb,9,1,y\nc,,0,z\n", format);
    JoinReport report =
        joins.ok(
            leader,
            IDS,
            "'where': 'not is_bot and bid > 9.5', 'followerWhere': 'y = 1', 'select': ['note',"
                + " 'id'], 'merge': true, 'negativeRate': 1");
    assertThat(
            List.of(
                report.pairs(),
                report.negatives(),
                report.leader().filtered(),
                report.follower().filtered()))
        .containsExactly(1L, 0L, 2L, 1L);
    assertThat(Json.parse(joins.rows("merged").get(0).replace('\'', '"'), Map.class).keySet())
        .isEqualTo(Set.of("note", "id", "y", "joined"));
    assertThat(JoinExplanation.of(Storage.anywhere(), joins.out, List.of("b")).leader())
        .singleElement()
        .extracting(JoinExplanation.Found::fate)
        .asString()
        .startsWith("filtered");
    joins.ok(leader, IDS, "'drop': ['id', 'bid', 'is_bot']");
    assertThat(joins.rows("leader"))
        .containsExactly("{'note':'x'}", "{'note':'y'}", "{'note':'z'}");
  }

  @ParameterizedTest
  @EnumSource
  void aMisspeltColumnIsRefusedWithTheNearestName(Format format) throws IOException {
    Path leader = convert("id,is_bot\na,0\n", format);
    for (String option :
        List.of("'where': 'is_bto is null'", "'select': ['id', 'is_bto']", "'drop': ['is_bto']")) {
      assertThat(joins.refused(leader, IDS, option))
          .contains("no column 'is_bto'", "the nearest is 'is_bot'");
    }
    assertThat(joins.refused(leader, IDS, "'types': {'is_bto': 'text'}"))
        .contains("no column 'is_bto'");
  }

  @ParameterizedTest
  @EnumSource
  void excludedKeysLeaveEveryInputThatHasTheirColumns(Format format) throws IOException {
    Path leader = convert("id,user\na,7\nb,8\nc,\n", format);
    Path list = Logs.write(dir.resolve("out.csv"), "user\n8\n\\N\n");
    Map<String, Object> options =
        Map.of("excludeKeys", list.toString(), "out", dir.resolve("kept").toString());
    JoinReport report = joins.ok(leader, IDS, options);
    assertThat(List.of(report.pairs(), report.leader().filtered(), report.follower().filtered()))
        .containsExactly(2L, 1L, 0L);
    Path follower = dir.resolve("f2");
    assertThat(joins.ok(leader, follower, options)).isEqualTo(report);
    Logs.write(list, "user\n8\n7\n");
    assertThat(joins.run(leader, follower, options).failure().message()).contains("--overwrite");
    Logs.write(list, "usr\n8\n");
    assertThat(joins.refused(leader, IDS, Map.of("excludeKeys", list.toString())))
        .contains("no column 'usr'");
  }

  @ParameterizedTest
  @EnumSource
  void foldersAreColumns(Format format) throws IOException {
    Path root = folders(format);
    joins.ok(root, IDS, "'outFormat': 'JSONL'");
    assertThat(joins.rows("leader").get(0).contains("dt"))
        .isEqualTo(format == Format.PARQUET || format == Format.JSONL);
    joins.ok(
        root, IDS, "'outFormat': 'JSONL', 'folderColumns': true, 'select': ['id', 'dt', 'region']");
    assertThat(joins.rows("leader"))
        .containsExactly(
            "{'id':'a','dt':'2024-03-01','region':'eu/west'}",
            "{'id':'b','dt':'2024-03-02','region':null}");
    assertThat(
            joins
                .ok(
                    root,
                    "region,t\neu/west,2024-03-01 00:30\n",
                    "'key': ['region'], 'joiner': 'STREAM', 'time': 'dt', 'followerTime': 't'")
                .pairs())
        .isEqualTo(1);
    assertThat(joins.rows("leader"))
        .singleElement()
        .asString()
        .contains("'dt':'2024-03-01'")
        .doesNotContain("top");
  }

  @ParameterizedTest
  @EnumSource
  void aFolderThatCannotPassIsNotRead(Format format) throws IOException {
    Path root = folders(format);
    Logs.write(root.resolve("dt=2024-02-01/region=x/part"), new byte[] {0x1f, (byte) 0x8b, 1});
    JoinReport report =
        joins.ok(root, IDS, "'where': 'dt >= `2024-03-01` and (region like `eu%` or x > 5)'");
    assertThat(report.skipped().get("leader").files()).isEqualTo(1);
    assertThat(report.pairs()).isEqualTo(1);
  }

  @Test
  void aFilesOwnColumnWinsOverItsFolder() throws IOException {
    Logs.write(dir.resolve("own/x=5/part"), "id,x\na,1\n");
    assertThat(joins.ok(dir.resolve("own"), IDS, "'where': 'x = 1', 'folderColumns': true").pairs())
        .isEqualTo(1);
    assertThat(joins.rows("leader")).containsExactly("{'id':'a','x':'1'}");
  }

  @Test
  void aCellThatAConditionOrATypeCannotTakeIsNotGuessed() throws IOException {
    String leader = "id,price\na,5\nb,free\n";
    assertThat(joins.refused(leader, IDS, "'where': 'price > 1'"))
        .contains("row 3", "needs a number");
    assertThat(joins.refused(leader, IDS, "'types': {'price': 'int'}"))
        .contains("row 3", "no int64");
    assertThat(
            joins.ok(leader, IDS, "'where': 'price > 1', 'skipInvalid': true").leader().invalid())
        .isEqualTo(1);
    assertThat(joins.refused(leader, IDS, "'where': 'price > 2024-03-01'"))
        .contains("2024-03-01 without quotes");
  }

  @ParameterizedTest
  @EnumSource
  void excludedKeysAreCastLikeTheInput(Format format) throws IOException {
    Path list = Logs.write(dir.resolve("out.csv"), "user\n007\n");
    joins.ok(
        convert("id,user\na,007\nb,08\nc,7\n", format),
        IDS,
        Map.of(
            "excludeKeys",
            list.toString(),
            "types",
            Map.of("user", "int"),
            "select",
            List.of("id")));
    assertThat(joins.rows("leader")).containsExactly("{'id':'b'}");
  }

  @Test
  void aListThatNamesAColumnInAnotherCaseIsRefused() throws IOException {
    Path list = Logs.write(dir.resolve("out.csv"), "User\n7\n");
    assertThat(
            joins.refused(
                convert("id,user\na,7\n", Format.PARQUET),
                "id,user\na,8\n",
                Map.of("excludeKeys", list.toString())))
        .contains("no column 'User'", "the nearest is 'user'");
  }

  @Test
  void aNullThatIsANumberMatchesAFraction() throws IOException {
    assertThat(
            joins
                .ok(
                    convert("id,x\na,-1\nb,0.5\n", Format.PARQUET),
                    IDS,
                    "'nulls': ['-1'], 'where': 'x is null'")
                .pairs())
        .isEqualTo(1);
  }

  @Test
  void aFieldOfAStructTakesItsType() throws IOException {
    String leader = "{\"id\":\"a\",\"s\":{\"u\":\"7\",\"v\":\"8\"}}\n";
    joins.ok(leader, IDS, "'outFormat': 'PARQUET'");
    for (Object input : List.of(leader, joins.out.resolve("leader"))) {
      joins.ok(input, IDS, "'types': {'s.u': 'int'}");
      assertThat(joins.rows("leader")).containsExactly("{'id':'a','s':{'u':7,'v':'8'}}");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSONL", "PARQUET"})
  void aNegativesStandInHasNoValueThatItsColumnWouldChange(String format) throws IOException {
    joins.ok(
        "id,t\n1,2024-03-01 10:00\n007,2024-03-01 10:00\n8,2024-03-01 10:00\n",
        "{\"id\":1,\"t\":1709287200000,\"label\":1}\n",
        "'time': 't', 'negativeRate': 1, 'outFormat': '" + format + "'");
    assertThat(joins.rows("follower").stream().map(row -> row.replace("'t':null,", "")).skip(1))
        .satisfiesExactly(
            row -> assertThat(row).contains("'id':null", "'label':0").doesNotContain("'t'"),
            row -> assertThat(row).contains("'id':8").doesNotContain("'t'"));
  }

  @ParameterizedTest
  @CsvSource({
    "lower,ann@example.com",
    "lower,Ann@Example.com",
    "lower,ANN@EXAMPLE.COM",
    "'lower,sha256',ann@example.com",
    "'lower,sha256',71d4f55f72fa128dfb468a1a3901507c804b74316488744d769d7f4b16696476"
  })
  void anExcludedKeyIsFoundAsWrittenAndAsRewritten(String steps, String listed) throws IOException {
    Path list = Logs.write(dir.resolve("gone.csv"), "mail\n" + listed + "\n");
    JoinReport report =
        JobRun.join(
                Logs.write(dir.resolve("l.csv"), "mail\nAnn@Example.com\nbob@example.com\n"),
                Logs.write(dir.resolve("f.csv"), "mail\nANN@example.com\nbob@example.com\n"),
                dir.resolve("out"),
                "key",
                List.of("mail"),
                "keyAs",
                List.of(steps.split(",")),
                "excludeKeys",
                list)
            .report();
    assertThat(List.of(report.pairs(), report.leader().filtered(), report.follower().filtered()))
        .containsOnly(1L);
  }

  @Test
  void aCsvStandInHasNoKeyThatIsNoText() throws IOException {
    Path leader =
        Logs.writeExamples(
            dir.resolve("l.tfrecord"),
            List.of(Map.of("example_id", "a"), Map.of("example_id", new byte[] {-1, -2})));
    Path out = dir.resolve("out");
    JobRun.join(
            leader,
            Logs.write(dir.resolve("f.csv"), "example_id,label\na,1\n"),
            out,
            "negativeRate",
            1,
            "outFormat",
            "parquet")
        .ok();
    assertThat(Logs.column(out.resolve("follower"), "example_id")).containsExactly("a", "");
  }
}
