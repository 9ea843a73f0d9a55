package dev.tenon.api.spec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * Holds the files that follow from the declared options against them. With {@code -Dregenerate} it
 * writes them first.
 */
class GeneratedFilesTest {
  private static void check(String name, UnaryOperator<String> generate) throws IOException {
    Path file = Path.of(System.getProperty("tenon.home"), name);
    String fresh = generate.apply(Files.readString(file));
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(file, fresh);
    }
    assertThat(file).as("run mvn test -pl api -Dregenerate").hasContent(fresh);
  }

  @Test
  void pythonsKeywordsAreTheDeclaredOptions() throws IOException {
    check("clients/python/src/tenon/_calls.py", PythonText::calls);
    check("clients/python/src/tenon/_options.py", old -> PythonText.table());
  }

  @Test
  void theReferenceListsTheDeclaredOptions() throws IOException {
    check("docs/options.md", ReferenceText::page);
  }
}
