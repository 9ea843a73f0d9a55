package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;

/** Self-signed identities for 127.0.0.1. */
final class Certificates {
  static final String PASSWORD = "changeit";

  private Certificates() {}

  /** Makes NAME.p12, NAME.crt and NAME.key once, and returns the first. */
  static Path of(Path dir, String name) throws Exception {
    Path store = dir.resolve(name + ".p12");
    if (!Files.exists(store)) {
      assertThat(
              new ProcessBuilder(
                      Cli.flat(
                          Path.of(System.getProperty("java.home"), "bin", "keytool"),
                          "-genkeypair",
                          "-keyalg",
                          "EC",
                          "-alias",
                          name,
                          "-dname",
                          "CN=" + name,
                          "-ext",
                          "san=ip:127.0.0.1",
                          "-keystore",
                          store,
                          "-storepass",
                          PASSWORD))
                  .start()
                  .waitFor())
          .isZero();
      KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
      pem(dir.resolve(name + ".crt"), "CERTIFICATE", keys.getCertificate(name).getEncoded());
      pem(
          dir.resolve(name + ".key"),
          "PRIVATE KEY",
          keys.getKey(name, PASSWORD.toCharArray()).getEncoded());
    }
    return store;
  }

  private static void pem(Path file, String kind, byte[] der) throws IOException {
    Files.writeString(
        file,
        "-----BEGIN "
            + kind
            + "-----\n"
            + Base64.getMimeEncoder().encodeToString(der)
            + "\n-----END "
            + kind
            + "-----\n");
  }
}
