package dev.tenon.formats.input;

import static dev.tenon.formats.WholeInput.rows;
import static dev.tenon.formats.WholeInput.types;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CSV and JSON lines as servers, exports and spreadsheets write them. */
class TextFilesTest {
  @TempDir Path dir;

  private Path file(String text) throws IOException {
    return Files.writeString(dir.resolve("f"), text);
  }

  @Test
  void aSpaceAsSeparatorPartsQuotedCells() throws IOException {
    assertThat(rows(file("a b c d\n\"x y\" \"GET /a\"  \"z\"\n"), "'separator': ' '"))
        .containsExactly("{'a':'x y','b':'GET /a','c':'','d':'z'}");
  }

  @Test
  void commentsAreSkippedWhateverTheyHoldButNotInsideQuotes() throws IOException {
    Path csv = file("-- it's \"open, too\r\nid,v\r\n1,\"a\n-- b\"\r\n-- x,y\r\n\"--\",2\r\n--");
    assertThat(rows(csv, "'comment': '--'"))
        .containsExactly("{'id':'1','v':'a\\n-- b'}", "{'id':'--','v':'2'}");
    Path json =
        file("\uFEFF// " + "licence ".repeat(100) + "\n\n{\"a\":1}\n  // {\"a\":2}{\"a\":3}\n");
    assertThat(rows(json, "'comment': '//'")).containsExactly("{'a':1}");
    assertThatThrownBy(() -> rows(json, "")).hasMessageContainingAll("row 1", "--comment '//'");
  }

  @Test
  void aLineThatLooksLikeACommentIsNeverPaddedToARow() throws IOException {
    assertThatThrownBy(() -> rows(file("id,v\n1,2\n# the end\n"), ""))
        .hasMessageContainingAll("row 3", "--comment '#'");
    Path asWide = file("# made by, me\n1,2\n");
    assertThatThrownBy(() -> rows(asWide, "'header': ['id', 'v']"))
        .hasMessageContainingAll("row 1", "--comment none");
    assertThat(rows(asWide, "'header': ['id', 'v'], 'comment': 'none'")).hasSize(2);
    assertThat(rows(file("# colours\nid,v\n#fff,2\n"), ""))
        .containsExactly("{'id':'#fff','v':'2'}");
  }

  @Test
  void aWebServersLogNamesItsColumnsInAComment() throws IOException {
    Path log = file("#Version: 1.0\n#Fields: date id\n2024-03-02\tr1\n");
    assertThatThrownBy(() -> rows(log, "")).hasMessageContainingAll("#Fields", "--comment '#'");
    assertThat(rows(log, "'comment': '#'")).containsExactly("{'date':'2024-03-02','id':'r1'}");
    assertThat(rows(log, "'comment': '#', 'header': ['d', 'k']"))
        .containsExactly("{'d':'2024-03-02','k':'r1'}");
  }

  @Test
  void objectsNeedNoLineEndBetweenThem() throws IOException {
    assertThat(rows(file("{\"a\":\"}{\\\"\\\\\"}{\"a\":{\"b\":[{}]}} {}\n{\"a\":4}"), ""))
        .containsExactly("{'a':'}{\\'\\\\'}", "{'a':{'b':[{}]}}", "{}", "{'a':4}");
    assertThatThrownBy(() -> rows(file("{\"a\":1}{\"a\":"), "")).hasMessageContaining("row 2");
  }

  @Test
  void aFileThatDescribesAnotherIsRefusedWithTheGlobThatLeavesItOut() throws IOException {
    Files.writeString(dir.resolve("q.csv"), "id,v\n1,2\n");
    Files.write(dir.resolve("q.csv.metadata"), new byte[] {10, 27, -1});
    assertThatThrownBy(() -> rows(dir, ""))
        .hasMessageContainingAll("q.csv.metadata is not data", "'" + dir + "/*.csv'");
    assertThat(rows(dir.resolve("*.csv"), "")).hasSize(1);
  }

  @Test
  void aHeaderThatComesAgainInAnotherOrderIsRefused() throws IOException {
    assertThat(rows(file("id,v\n1,2\nID,V\n3,4\nv,v\n"), "")).hasSize(3);
    assertThatThrownBy(() -> rows(file("id,v\n1,2\nv,id\n4,3\n"), ""))
        .hasMessageContainingAll("row 3", "another order");
  }

  @Test
  void codesStayTextAndNumbersAsProgramsPrintThemDoNot() throws IOException {
    for (String code :
        List.of("32E0134", "3E10", "123e45", "+4711", "007", "00.5", "-012", "9".repeat(19))) {
      assertThat(types(file("id,v\n1,1.5\n2," + code + "\n"), "")).as(code).endsWith("text");
    }
    for (String number :
        List.of("1e-05", "1e+20", "1e20", "1.0E10", "2E+3", "+1.5", "-0", "NaN", "nan", "-inf")) {
      assertThat(types(file("id,v\n1,1\n2," + number + "\n"), "")).as(number).endsWith("double");
    }
  }

  @Test
  void aDecimalCommaHoldsForTypesAndConditions() throws IOException {
    Path german = file("n;x;day\n1;1,5;1.3.2024\n2;1.234;2.3.2024\n3;-1.000,25;3.3.2024\n");
    assertThat(types(german, "'decimal': 'comma'")).containsExactly("int64", "double", "text");
    String typed = "'types': {'x': 'decimal(6,2)'}, 'select': ['x']";
    assertThat(rows(german, typed + ", 'decimal': 'comma'"))
        .containsExactly("{'x':1.50}", "{'x':1234.00}", "{'x':-1000.25}");
    assertThat(rows(german, "'decimal': 'comma', 'where': 'x > 1.6', 'select': ['n']"))
        .containsExactly("{'n':'2'}");
    for (String options : List.of(typed, "'where': 'x > 1'")) {
      assertThatThrownBy(() -> rows(german, options))
          .hasMessageContainingAll("row 2", "'1,5'", "--decimal comma");
    }
  }

  @Test
  void aDoubtfulPointStopsAConditionOnlyWhereItMatters() throws IOException {
    Path doubtful = file("n;x\n1;1.234\n");
    assertThat(rows(doubtful, "'where': 'x > 1'")).hasSize(1);
    assertThatThrownBy(() -> rows(doubtful, "'where': 'x > 2'"))
        .hasMessageContaining("--decimal point or --decimal comma");
    assertThat(rows(doubtful, "'where': 'x > 2', 'decimal': 'point'")).isEmpty();
  }
}
