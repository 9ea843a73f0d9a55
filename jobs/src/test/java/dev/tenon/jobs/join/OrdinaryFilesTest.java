package dev.tenon.jobs.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.testing.Logs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.FeatureList;
import org.tensorflow.proto.FeatureLists;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.SequenceExample;

/** Files as people have them, on which a join can go wrong without a word. */
class OrdinaryFilesTest {
  private static final String IDS = "id,y\na,1\nb,0\nc,1\n";
  private static final String STREAM = "'joiner': 'STREAM', 'time': 't', ";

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

  @Test
  void featureListsSurviveAMergeANegativeAndAConversion() throws IOException {
    Feature step =
        Feature.newBuilder().setInt64List(Int64List.newBuilder().addValue(7).addValue(8)).build();
    byte[] leader =
        Logs.frame(
            SequenceExample.parseFrom(Logs.example(Map.of("id", "z"))).toBuilder()
                .setFeatureLists(
                    FeatureLists.newBuilder()
                        .putFeatureList(
                            "steps",
                            FeatureList.newBuilder().addFeature(step).addFeature(step).build()))
                .build()
                .toByteArray());
    for (String options :
        List.of(
            "'merge': true",
            "'merge': true, 'outFormat': 'PARQUET'",
            "'merge': true, 'outFormat': 'JSONL'")) {
      joins.ok(leader, IDS, options + ", 'negativeRate': 1");
      assertThat(joins.rows("merged"))
          .singleElement()
          .asString()
          .contains("'steps':[[7,8],[7,8]]", "'joined':0");
    }
    joins.ok(leader, leader, "'merge': true");
    assertThat(joins.rows("merged"))
        .containsExactly("{'follower_steps':[[7,8],[7,8]],'id':'z','steps':[[7,8],[7,8]]}");
  }

  @Test
  void digitsThatAFloatLosesAreWarnedOfOrKeptAsText() throws IOException {
    String leader = "id,amount\nb,0.5\na,1.23456789\n";
    assertThat(joins.ok(leader, IDS, "'outFormat': 'TFRECORD'").warnings())
        .singleElement()
        .asString()
        .contains("row 3", "'amount'", "--type amount=text");
    assertThat(
            joins
                .ok(leader, IDS, "'outFormat': 'TFRECORD', 'types': {'amount': 'text'}")
                .warnings())
        .isEmpty();
    assertThat(joins.rows("leader")).contains("{'amount':'1.23456789','id':'a'}");
    assertThat(joins.ok(leader, IDS, "'outFormat': 'PARQUET'").warnings()).isEmpty();
    assertThat(
            joins
                .ok("id,x\na,0.5\nb,0.12345678901234567891\n", IDS, "'outFormat': 'PARQUET'")
                .warnings())
        .singleElement()
        .asString()
        .contains("a double");
  }

  @Test
  void aColumnWithTheMarksNameIsNeverOverwritten() throws IOException {
    String own = "id,Joined\na,2019\nd,1\n";
    for (String merge : List.of("true", "false")) {
      assertThat(joins.refused(own, IDS, "'negativeRate': 1, 'merge': " + merge))
          .contains("--mark NAME");
      assertThat(joins.refused(IDS, own, "'negativeRate': 1, 'merge': " + merge))
          .contains("--mark NAME");
    }
    assertThat(
            joins.refused(
                Logs.frame(Logs.example(Map.of("id", "a", "joined", 1))), IDS, "'negativeRate': 1"))
        .contains("--mark NAME");
    joins.ok(own, IDS, "'negativeRate': 1, 'merge': true, 'mark': 'hit'");
    assertThat(joins.rows("merged"))
        .containsExactly(
            "{'id':'a','Joined':'2019','y':'1','hit':'1'}",
            "{'id':'d','Joined':'1','y':'','hit':'0'}");
  }

  @Test
  void tenonsOwnMarkIsRewrittenOnlyIfItIsOneInEveryRow() throws IOException {
    joins.ok("id,x\na,1\nd,2\n", IDS, "'negativeRate': 1, 'merge': true");
    Path first = joins.out.resolve("merged");
    assertThat(joins.refused(first, "id,z\nq,1\n", "'negativeRate': 1, 'merge': true"))
        .contains("--mark NAME");
    joins.ok(first, "id,z\nq,1\n", "'negativeRate': 1, 'merge': true, 'where': 'joined = 1'");
    assertThat(joins.rows("merged"))
        .containsExactly("{'id':'a','x':'1','y':'1','z':'','joined':'0'}");
  }

  @Test
  void aFollowerOfNothingButItsKeyMerges() throws IOException {
    assertThat(joins.ok(IDS, "id\na\nc\n", "'merge': true").pairs()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'joiner': 'EXACT'",
        "'joiner': 'SORT_RUN'",
        "'duplicates': 'ERROR', 'partitions': 3",
        STREAM + "'window': 0",
        "'joiner': 'ATTRIBUTION', 'time': 't', 'orKeys': [['id', 't']], 'observed': 'all'",
        "'key': ['id', 't'], 'outFormat': 'TFRECORD'",
        "'outFormat': 'PARQUET'",
        "'outFormat': 'JSONL'"
      })
  void nullKeysMatchNothingAndCanBeNegatives(String options) throws IOException {
    JoinReport report =
        joins.ok(
            "id,t\n\"NULL\",1\n\\N,1\na,1\n,1\nnull,1\n",
            "id,t\n\\N,1\n\"NULL\",1\n,1\na,1\nNULL,1\n",
            options + ", 'negativeRate': 1");
    assertThat(List.of(report.pairs(), report.negatives(), report.follower().unmatched()))
        .containsExactly(2L, 3L, 3L);
    assertThat(report.warnings())
        .filteredOn(warning -> warning.startsWith("3 row(s) have a null"))
        .hasSize(2);
  }

  @Test
  void aBlankKeyStaysInvalidWhereInvalidRowsAreSkipped() throws IOException {
    JoinReport.Counts counts =
        joins.ok("id,x\n,1\n\\N,2\na,3\nb\n", IDS, "'skipInvalid': true").leader();
    assertThat(List.of(counts.invalid(), counts.unmatched(), counts.matched()))
        .containsExactly(2L, 1L, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"4.12E+17", "NaN", "None", "undefined"})
  void aPlaceholderKeyThatWouldPairHasTwoReadings(String key) throws IOException {
    String side = "id,x\na,1\n" + key + ",2\n" + key + ",3\n";
    assertThat(joins.refused(side, side, "")).contains("--null " + key, "--not-null " + key);
    assertThat(joins.ok(side, side, Map.of("notNulls", List.of(key))).pairs()).isEqualTo(5);
    assertThat(joins.ok(side, side, Map.of("nulls", List.of(key))).pairs()).isEqualTo(1);
  }

  @Test
  void aRepeatedHeaderIsNoRow() throws IOException {
    JoinReport report =
        joins.ok("id,x\na,1\nid,x\nb,2\n", "id,y\na,3\n\uFEFF\"id\",\"y\"\nb,4\n", "");
    assertThat(List.of(report.pairs(), report.leader().rows(), report.follower().rows()))
        .containsOnly(2L);
    assertThat(report.warnings())
        .hasSize(2)
        .allMatch(warning -> warning.contains("repeat the header") && warning.contains("row 3"));
  }

  @Test
  void aQuoteThatMaySwallowRowsOfATsvIsRefused() throws IOException {
    String leader = "id\ttitle\na\t\"Heroes\nb\tplain\nc\t12 inch\"\n";
    assertThat(joins.refused(leader, IDS, "")).contains("row 2", "--quote none");
    assertThat(joins.ok(leader, IDS, "'quote': 'double'").pairs()).isEqualTo(1);
    assertThat(joins.ok(leader, IDS, "'quote': 'none'").pairs()).isEqualTo(3);
    assertThat(Logs.column(joins.out.resolve("leader"), "title"))
        .containsExactly("\"Heroes", "plain", "12 inch\"");
  }

  @Test
  void aRowOfDataIsNotTakenForTheHeader() throws IOException {
    String leader = "a,7,x\nb,8,y\nc,1,z\nd,9,w\n";
    String follower = "p,7\nq,8\nr,1\ns,9\n";
    assertThat(joins.refused(leader, follower, "'key': ['1']")).contains("--header none");
    assertThat(
            joins
                .ok(
                    leader,
                    follower,
                    "'key': ['2'], 'header': ['none'], 'followerHeader': ['none']")
                .pairs())
        .isEqualTo(4);
    joins.ok("a\u00011\nb\u0001\\N\n", IDS, "'header': ['id', 'x'], 'outFormat': 'JSONL'");
    assertThat(joins.rows("leader")).containsExactly("{'id':'a','x':1}", "{'id':'b','x':null}");
    assertThat(joins.ok("id:x\na:1\n", "id:y\na:2\n", "'separator': ':'").pairs()).isEqualTo(1);
  }

  @Test
  void hourStampsAreNotTakenForEpochSeconds() throws IOException {
    String leader = "id,t\na,2024030209\nb,2024030223\n";
    String follower = "id,t\na,2024030215\nb,2024030300\n";
    assertThat(joins.refused(leader, follower, STREAM + "'window': 7200000"))
        .contains("2024-03-02T09:00:00Z", "2034-02-20", "yyyyMMddHH");
    assertThat(joins.refused("id,t\na,14102100\n", follower, STREAM + "'window': 1"))
        .contains("yyMMddHH");
    assertThat(joins.ok(leader, follower, "'time': 't'").warnings())
        .anyMatch(warning -> warning.contains("yyyyMMddHH"));
    joins.ok(leader, follower, STREAM + "'window': 7200000, 'timeFormat': 'yyyyMMddHH'");
    assertThat(Logs.column(joins.out.resolve("leader"), "id")).containsExactly("b");
    assertThat(
            joins.ok("id,t\na,20010112\n", "id,t\na,2001-01-12\n", STREAM + "'window': 0").pairs())
        .isEqualTo(1);
  }

  @Test
  void aColumnOfDigitsHasOneMeaning() throws IOException {
    String leader = "id,t\na,20240130\nb,20240131\nc,20240132\n";
    String follower = "id,t\na,20240133\nb,20240134\nc,20240135\n";
    assertThat(joins.refused(leader, follower, STREAM + "'window': 10000"))
        .contains("row 2 has 20240130", "row 4 has 20240132");
    assertThat(
            joins.ok(leader, follower, STREAM + "'window': 10000, 'timeFormat': 'seconds'").pairs())
        .isEqualTo(3);
  }

  @Test
  void aTimeThatAClockChangeRepeatsOrSkipsHasTwoInstants() throws IOException {
    String leader = "id,t\na,2024-10-27 02:30:00\nb,2024-03-31 02:30\n";
    String near = STREAM + "'window': 600000, 'zone': 'Europe/Berlin'";
    for (String row : List.of("a,2024-10-27T01:35:00Z", "b,2024-03-31T01:35:00Z")) {
      String follower = "id,t\n" + row + "\n";
      assertThat(joins.refused(leader, follower, near))
          .contains("--clock-change earlier", "--clock-change later");
      assertThat(joins.ok(leader, follower, near + ", 'clockChange': 'EARLIER'").pairs()).isZero();
      assertThat(joins.ok(leader, follower, near + ", 'clockChange': 'LATER'").pairs()).isOne();
    }
    assertThat(joins.ok(leader, "id,t\na,2024-10-27T09:00:00Z\n", near).pairs()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2 Mar 2024 10:00",
        "02-MAR-2024 10:00:00",
        "March 2, 2024 10:00 AM",
        "Sat, 02 Mar 2024 11:00:00 +0100",
        "02/Mar/2024:10:00:00 +0000"
      })
  void aMonthByNameHasOneMeaning(String time) throws IOException {
    assertThat(
            joins
                .ok("id,t\na,\"" + time + "\"\n", "id,t\na,1709373600\n", STREAM + "'window': 0")
                .pairs())
        .isEqualTo(1);
  }

  @Test
  void eachSideHasItsOwnTimeFormatAndOnlyOneNeedsATimeForAnExactJoin() throws IOException {
    String leader = "id,t\na,02/03/2024 10:00\n";
    assertThat(
            joins
                .ok(
                    leader,
                    "id,t\na,1709374200\n",
                    STREAM + "'timeFormat': 'dd/MM/yyyy HH:mm', 'followerTimeFormat': 'seconds'")
                .pairs())
        .isEqualTo(1);
    assertThat(joins.ok(leader, IDS, "'time': 't'").pairs()).isEqualTo(1);
    assertThat(joins.refused(IDS, IDS, "'time': 't'")).contains("no column 't'");
  }

  @Test
  void anOptionThatDoesNothingIsWarnedOf() throws IOException {
    String side = "id,t\na,1\n";
    assertThat(
            joins
                .ok(
                    side,
                    side,
                    "'joiner': 'ATTRIBUTION', 'time': 't', 'duplicates': 'FIRST', 'lateness': 5,"
                        + " 'seed': 3")
                .warnings())
        .map(warning -> warning.substring(0, warning.indexOf(' ')))
        .containsExactly("--duplicates", "--lateness", "--seed");
  }

  @Test
  void missingLastCellsAreBlank() throws IOException {
    JoinReport report =
        joins.ok("id,source,campaign\na,search,spring\nb,direct\nc,mail,\n", IDS, "'merge': true");
    assertThat(report.warnings())
        .singleElement()
        .asString()
        .contains("1 row(s) have fewer cells", "row 3");
    assertThat(joins.rows("merged"))
        .hasSize(3)
        .contains("{'id':'b','source':'direct','campaign':'','y':'0'}");
    assertThat(joins.refused("id,source,campaign\na,search,spring\nb,dir", IDS, ""))
        .contains("cut off");
  }

  @Test
  void sparksBackslashesNeedTheirOption() throws IOException {
    String leader = "id,note\na,\"said \\\"yes\\\", twice\"\nb,\"ends \\\\\"\n";
    assertThat(joins.refused(leader, IDS, "")).contains("--escape backslash");
    joins.ok(leader, IDS, "'escape': 'backslash'");
    assertThat(Logs.column(joins.out.resolve("leader"), "note"))
        .containsExactly("said \"yes\", twice", "ends \\");
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "bzip2", "xz", "lz4-framed", "snappy-framed"})
  void everyCodecIsReadToItsEndAndRefusedWhenCutOff(String codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(codec, bytes)) {
      out.write("id,x\na,1\nb,2\n".getBytes(UTF_8));
    }
    assertThat(joins.ok(bytes.toByteArray(), IDS, "").pairs()).isEqualTo(2);
    assertThat(joins.refused(Arrays.copyOf(bytes.toByteArray(), bytes.size() - 3), IDS, ""))
        .containsPattern("cut off|damaged");
  }

  private static byte[] zip(String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (String name : names) {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(name.endsWith("/") ? new byte[0] : IDS.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  @Test
  void aZipHoldsOneFile() throws IOException {
    assertThat(
            joins
                .ok(zip("logs/", "logs/.DS_Store", "logs/a.csv", "__MACOSX/logs/._a.csv"), IDS, "")
                .pairs())
        .isEqualTo(3);
    assertThat(joins.refused(zip("a.csv", "b.csv"), IDS, "")).contains("more than one file");
  }

  @Test
  void whatIsNotSupportedIsRefusedByItsName() throws IOException {
    assertThat(joins.refused(zip("[Content_Types].xml", "xl/workbook.xml"), IDS, ""))
        .contains("xlsx");
    assertThat(joins.refused("Obj\u0001\u0004\u0014avro.codec", IDS, "")).contains("Avro");
    assertThat(joins.refused("ORC\u0011\u0000\u0000\n\u0006", IDS, "")).contains("ORC");
    assertThat(joins.refused("[\n  {\"id\": \"a\"}\n]", IDS, "")).contains("JSON array");
    assertThat(joins.ok("ORC,id\n1,a\n", "PAR1,id\n1,a\n", "").pairs()).isEqualTo(1);
    joins.ok(IDS, IDS, "'outFormat': 'PARQUET'");
    Path table = joins.out.resolve("leader");
    Logs.write(table.resolve("metadata/v1.metadata.json"), "{}");
    assertThat(joins.refused(table, IDS, "")).contains("Iceberg");
    Logs.write(table.resolve("_delta_log/0.json"), "{}");
    assertThat(joins.refused(table.resolve("*.parquet"), IDS, "")).contains("Delta");
  }

  @Test
  void jsonLinesKeepTheirNestingAndDigits() throws IOException {
    String leader =
        """
        {"id":"a","user":{"age":31},"tags":["x","y"],"n":9007199254740993}

        {"n":2,"id":"b","extra":true}
        {"id":null,"n":3}
        """;
    assertThat(joins.ok(leader, IDS, "'merge': true").leader().unmatched()).isEqualTo(1);
    assertThat(joins.rows("merged"))
        .containsExactly(
            "{'id':'a','user':{'age':31},'tags':['x','y'],'n':9007199254740993,'y':1}",
            "{'n':2,'id':'b','extra':true,'y':0}");
    joins.ok(leader, IDS, "'outFormat': 'PARQUET'");
    assertThat(joins.rows("leader"))
        .containsExactly(
            "{'id':'a','user':{'age':31},'tags':['x','y'],'n':9007199254740993,'extra':null}",
            "{'id':'b','user':null,'tags':null,'n':2,'extra':true}");
    for (Object input : List.of(leader, joins.out.resolve("leader"))) {
      joins.ok(
          input,
          "age,z\n31,1\n",
          "'key': ['user.age'], 'followerKey': ['age'], 'select': ['user.age', 'tags'], 'merge':"
              + " true");
      assertThat(joins.rows("merged")).containsExactly("{'user.age':31,'tags':['x','y'],'z':1}");
      assertThat(joins.refused(input, IDS, "'outFormat': 'TFRECORD'"))
          .contains("'user' is struct<age: int64>");
    }
    assertThat(joins.refused("{\"id\":1.5}\n", IDS, "")).contains("float");
    assertThat(joins.refused("{\"id\":\"a\"}\n{\"id\":\"b\"", IDS, ""))
        .contains("row 2", "JSON object");
  }

  @Test
  void aMergeNeverWritesWhatTenonCouldNotRead() throws IOException {
    String wide =
        IntStream.range(0, 10_500)
            .mapToObj(at -> "c" + at)
            .collect(Collectors.joining(",", "id,", "\na" + ",1".repeat(10_500) + "\n"));
    assertThat(joins.refused(wide, wide, "'merge': true")).contains("21,001 columns");
    String large = "id,x\na," + "x".repeat(17 << 20) + "\n";
    assertThat(joins.run(large, large, "'merge': true").failure().message()).contains("32 MiB");
  }
}
