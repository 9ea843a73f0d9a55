package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The types that a build gives to the columns of text files. */
class ColumnTypesTest {
  private static final String LOOKUP =
      "'leader': {'input': 'l'}, 'add': [{'lookup': {'input': 'f', 'key': 'user'}}]";
  private static final String SUM =
      "'leader': {'input': 'l', 'time': 'ts'}, 'add': [{'history': {'input': 'f', 'key': 'user', %s"
          + " 'columns': {'s': {'sum': 'x', 'window': '7d'}}}}]";

  @TempDir Path dir;
  private Builds builds;

  @BeforeEach
  void start() {
    builds = new Builds(dir);
  }

  @AfterEach
  void stop() {
    builds.close();
  }

  @Test
  void aKeyOfPlainIntegersStaysAnIntegerAndAnyOtherKeepsItsSpelling() throws IOException {
    builds.write("f", "user,shop\n7,1\n007,2\n1.10,3\n");
    builds.write("g", "shop,town\n1,Ulm\n");
    builds.write("l", "user\n7\n");
    builds.ok(LOOKUP.replace("}}]", "}}, {'lookup': {'input': 'g', 'key': 'shop'}}]"));
    assertThat(builds.rows()).containsExactly("{'user':7,'shop':1,'town':'Ulm'}");
    builds.write("l", "user\n7\n007\n");
    builds.ok(LOOKUP);
    assertThat(builds.rows()).containsExactly("{'user':'7','shop':1}", "{'user':'007','shop':2}");
    builds.write("l", "user\n1.10\n");
    builds.ok(LOOKUP);
    assertThat(builds.rows()).containsExactly("{'user':'1.10','shop':3}");
  }

  @Test
  void aCellThatCannotBeSummedIsNamedWithTheLineThatSettlesIt() throws IOException {
    builds.write("l", "user,ts\na,2024-03-02 00:00\n");
    builds.write("f", "user;ts;x\na;2024-03-01 10:00;1,5\na;2024-03-01 11:00;N/A\n");
    assertThat(builds.refused(SUM.formatted(""))).contains("f, row 2", "'1,5'", "decimal: comma");
    assertThat(builds.refused(SUM.formatted("'decimal': 'comma',")))
        .contains("f, row 3", "\"null\": 'N/A'");
    builds.ok(SUM.formatted("'decimal': 'comma', 'null': 'N/A',"));
    assertThat(builds.rows()).containsExactly("{'user':'a','ts':'2024-03-02 00:00','s':1.5}");
  }

  @Test
  void anObjectWithNoFieldsIsLeftOutOfParquetAlone() throws IOException {
    builds.write("l", "{\"user\":\"a\",\"e\":{}}\n");
    builds.write("f", "{\"user\":\"a\",\"c\":{\"e\":{},\"n\":1}}\n");
    assertThat(builds.ok(LOOKUP).warnings())
        .hasSize(2)
        .allMatch(text -> text.contains("is left out"));
    assertThat(builds.rows()).containsExactly("{'user':'a','c':{'n':1}}");
    assertThat(builds.ok(LOOKUP + ", 'out-format': 'jsonl'").warnings()).isEmpty();
    assertThat(builds.rows()).containsExactly("{'user':'a','e':{},'c':{'e':{},'n':1}}");
  }
}
