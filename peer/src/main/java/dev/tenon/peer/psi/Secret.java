package dev.tenon.peer.psi;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.records.storage.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Map;

/**
 * The number by which one run multiplies. It lies in the run's folder, which is bound to the input,
 * the options and the peer's run, and nowhere else.
 */
record Secret(Run run, Scratch folder) {
  private static final String FILE = "secret";

  /**
   * Stays when the secret goes, since a second one would not fit the points that the peer holds.
   */
  private Path made() {
    return run.folder().resolve("secret-made");
  }

  void create() throws IOException {
    if (!run.storage().exists(made())) {
      byte[] secret = new byte[Multiplier.SECRET_BYTES];
      new SecureRandom().nextBytes(secret);
      try (Scratch.Staging staging = folder.staging()) {
        Path staged = staging.newFile();
        try (OutputStream out = run.storage().create(staged)) {
          PosixFileAttributeView access =
              Files.getFileAttributeView(
                  run.storage().localPath(staged), PosixFileAttributeView.class);
          if (access != null) {
            access.setPermissions(PosixFilePermissions.fromString("rw-------"));
          }
          out.write(secret);
        }
        folder.publish(Map.of(staged, FILE));
      }
      run.publish(true, made());
    }
    need();
  }

  private void need() throws IOException {
    if (!folder.has(FILE)) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          folder.path(FILE)
              + " is gone, and the points that were made with it are of no use; run both parties"
              + " again with --overwrite.");
    }
  }

  Multiplier multiplier() throws IOException {
    need();
    return new Multiplier(Multiplier.FASTEST, folder.bytes(FILE));
  }
}
