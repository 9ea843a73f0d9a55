package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.input.Listing;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A value reaches the output with the meaning that it had, or the join is refused. */
class KeptValuesTest {
  private static final String IDS = "id\na\nb\nc\n";
  private static final String PARQUET = "'merge': true, 'outFormat': 'PARQUET'";

  @TempDir Path dir;
  private Joins joins;

  @BeforeEach
  void start() {
    joins = new Joins(dir, new Movement(2000, () -> 0, 3000));
  }

  @AfterEach
  void stop() {
    joins.close();
  }

  private Path onlyFile() throws IOException {
    return Listing.under(Storage.anywhere(), joins.out.resolve("merged")).get(0).toPath();
  }

  @Test
  void nanAndInfinityStayNumbersInJsonLines() throws IOException {
    joins.ok(
        "{\"id\":\"a\"}\n",
        "{\"id\":\"a\",\"x\":NaN,\"l\":[-Infinity],\"t\":\"NaN\"}\n",
        "'merge': true");
    assertThat(onlyFile()).hasContent("{\"id\":\"a\",\"x\":NaN,\"l\":[-Infinity],\"t\":\"NaN\"}");
    assertThat(joins.ok("id,x\na,NaN\n", IDS, "'merge': true, 'outFormat': 'JSONL'").warnings())
        .anyMatch(text -> text.contains("strict readers"));
    assertThat(onlyFile()).hasContent("{\"id\":\"a\",\"x\":NaN}");
  }

  @Test
  void aWholeNumberIsRoundedOnlyWhereATypeAsksForIt() throws IOException {
    String mixed = "id,x\na,0.5\nb,9007199254740993\n";
    assertThat(joins.refused(mixed, IDS, PARQUET))
        .contains("row 3", "--type x=text", "--type x=double");
    joins.ok(mixed, IDS, PARQUET + ", 'types': {'x': 'double'}");
    assertThat(joins.rows("merged")).contains("{'id':'b','x':9.007199254740992E15}");
    assertThat(joins.refused("id,x\na,1e-3\nb,1e+400\n", IDS, PARQUET)).contains("'1e+400'");
    assertThat(joins.refused("id,x\na,0.5\nb,16777217\n", IDS, "'outFormat': 'TFRECORD'"))
        .contains("--type x=float");
  }

  @Test
  void aColumnOfPointsThatMayPartThousandsNeedsItsMark() throws IOException {
    String doubtful = "id;x\na;1.234\nb;56\n";
    assertThat(joins.refused(doubtful, IDS, PARQUET))
        .contains("row 2", "--decimal point or --decimal comma");
    joins.ok(doubtful, IDS, PARQUET + ", 'decimal': 'comma'");
    assertThat(joins.rows("merged"))
        .containsExactly("{'id':'a','x':1234.0}", "{'id':'b','x':56.0}");
    joins.ok(doubtful + "c;0.5\n", IDS, PARQUET);
    assertThat(joins.rows("merged")).startsWith("{'id':'a','x':1.234}");
  }

  @Test
  void objectsWithNoFieldsAreLeftOutOfParquetAndTheirSiblingsStay() throws IOException {
    String row =
        "{\"id\":\"a\",\"e\":{},\"c\":{\"traits\":{},\"n\":1},\"l\":[{\"x\":{},\"y\":2}]}\n";
    assertThat(joins.ok(row, IDS, PARQUET).warnings())
        .filteredOn(text -> text.contains("is left out"))
        .map(text -> text.replaceFirst("The leader's '(.*?)'.*", "$1"))
        .containsExactly("e", "c.traits", "l.x");
    assertThat(joins.rows("merged")).containsExactly("{'id':'a','c':{'n':1},'l':[{'y':2}]}");
    joins.ok(row, IDS, PARQUET + ", 'types': {'c.traits': 'json'}, 'select': ['c']");
    assertThat(joins.rows("merged")).containsExactly("{'c':{'traits':{},'n':1}}");
  }

  @Test
  void aValueThatCannotBeWidenedIsSkippedInAFreshFolderToo() throws IOException {
    Path leader = Files.createDirectory(dir.resolve("leader"));
    for (String rows : List.of("a,9007199254740993\nb,5\n", "c,0.5\n")) {
      joins.ok("id,x\n" + rows, IDS, PARQUET);
      Files.copy(onlyFile(), leader.resolve(rows.charAt(0) + ".parquet"));
    }
    assertThat(joins.ok(leader, IDS, PARQUET + ", 'skipInvalid': true").leader().invalid())
        .isEqualTo(1);
    assertThat(joins.rows("merged")).containsExactly("{'id':'b','x':5.0}", "{'id':'c','x':0.5}");
  }

  @Test
  void rangesFindEachRowOnceAmongCommentsAndObjectsWithNoLineEnds() throws IOException {
    String leader =
        IntStream.range(0, 400)
            .mapToObj(at -> at + ",x\n# a \"remark, " + at + "\n")
            .collect(Collectors.joining("", "id,v\n", ""));
    String follower =
        IntStream.range(0, 400)
            .mapToObj(at -> "{\"id\":" + at + ",\"t\":\"}{\"}")
            .collect(Collectors.joining());
    assertThat(joins.ok(leader, follower, "'comment': '#', 'skipInvalid': true"))
        .satisfies(
            report ->
                assertThat(
                        List.of(report.pairs(), report.leader().rows(), report.follower().rows()))
                    .containsOnly(400L));
  }
}
