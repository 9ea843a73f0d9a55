package dev.tenon.peer.psi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.formats.block.Digest;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Map;

/**
 * The number by which one run multiplies. It lies in the run's folder, which is bound to the input,
 * the options and the peer's run, and nowhere else.
 */
record Secret(Run run, Scratch folder) {
  private static final String FILE = "secret";
  private static final byte[] PROOF_LABEL = "tenon private join proof secret 2".getBytes(UTF_8);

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
        // On S3, the local folder of staged files is made only with the first of them.
        run.storage().create(staging.newFile()).close();
        Path staged = staging.newFile();
        Files.write(createForOwner(run.storage().localPath(staged)), secret);
        folder.publish(Map.of(staged, FILE));
      }
      run.publish(true, made());
    }
    need();
  }

  /** A mode that was set later would not stop a reader who had opened the file by then. */
  private static Path createForOwner(Path file) throws IOException {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
        : Files.createFile(file);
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

  /**
   * The proof has a number of its own, since the peer has had its points multiplied by the first.
   */
  Multiplier multiplierForProof() throws IOException {
    need();
    MessageDigest sha256 = Digest.sha256();
    sha256.update(PROOF_LABEL);
    return new Multiplier(Multiplier.FASTEST, sha256.digest(folder.bytes(FILE)));
  }
}
