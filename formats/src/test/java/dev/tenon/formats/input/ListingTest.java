package dev.tenon.formats.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ListingTest {
  @TempDir Path folder;

  @Test
  void aFolderOrAGlobListsItsVisibleFilesInPathOrder() throws IOException {
    for (String name :
        List.of(
            "partition_0001/b.csv",
            "partition_0000/z.csv",
            "partition_0000/a.rd",
            "partition_0000/_SUCCESS",
            ".git/x",
            "odd[1].csv/_x")) {
      Files.createDirectories(folder.resolve(name).getParent());
      Files.writeString(folder.resolve(name), "x");
    }
    assertThat(names(folder.toString())).containsExactly("a.rd", "z.csv", "b.csv");
    assertThat(names(folder + "/part*/*.csv")).containsExactly("z.csv", "b.csv");
    assertThat(Listing.of(Storage.anywhere(), folder + "/**.csv").partitions())
        .containsOnlyKeys(0, 1);
    assertThat(names(Files.writeString(folder.resolve("log[2].csv"), "x").toString()))
        .containsExactly("log[2].csv");
    assertThatThrownBy(() -> names(folder + "/*.txt")).hasMessageContaining("holds no files");
  }

  private static List<String> names(String input) throws IOException {
    return Listing.of(Storage.anywhere(), input).files().stream()
        .map(file -> file.toPath().getFileName().toString())
        .toList();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFolderWhoseNameIsNotUtf8IsNotPassedOver() throws Exception {
    assumeTrue("UTF-8".equals(System.getProperty("sun.jnu.encoding")));
    assertThat(
            new ProcessBuilder(
                    "sh",
                    "-c",
                    "for d in good $(printf 'caf\\351'); do mkdir $d; echo id > $d/a.csv; done")
                .directory(folder.toFile())
                .start()
                .waitFor())
        .isZero();
    for (String input : List.of(folder.toString(), folder + "/*/*.csv")) {
      assertThatThrownBy(() -> names(input))
          .hasMessageContaining("has a name that is not UTF-8; rename it");
    }
  }
}
