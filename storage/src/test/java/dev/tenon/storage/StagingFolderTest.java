package dev.tenon.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StagingFolderTest {
  @Test
  void leavesNeitherEmptyFoldersNorThoseOfKilledProcesses(@TempDir Path dir) throws IOException {
    Path killed = Files.createDirectories(dir.resolve("tenon-s3-killed"));
    Files.writeString(killed.resolve("lock"), "");
    Path starting = Files.createDirectories(dir.resolve("tenon-s3-starting"));
    StagingFolder staging = new StagingFolder(dir);
    Path kept = staging.path.resolve("bucket/kept");
    Path gone = staging.path.resolve("bucket/run/attempt/gone");
    staging.create(kept, new Disk()).close();
    staging.create(gone, new Disk()).close();
    Files.delete(gone);
    staging.prune(gone);

    assertThat(killed).doesNotExist();
    assertThat(starting).exists();
    assertThat(Storage.anywhere().list(staging.path.resolve("bucket"))).containsExactly(kept);
  }
}
