package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The secrets that a node holds, and its proofs of them. It holds several while one is being
 * changed, and two nodes need just one in common.
 *
 * @param listed is asked each time, since the secrets may change; it is empty for a node with none
 */
public record ClusterSecret(Supplier<List<String>> listed) {
  public static final ClusterSecret NONE = new ClusterSecret(List::of);

  /** A multicast announcement must fit in one datagram with a proof of each. */
  public static final int MAX_SECRETS = 16;

  static final int PROOF_BYTES = 32;

  public boolean isSet() {
    return !listed.get().isEmpty();
  }

  /** Nodes with no secret share the empty one, which no other node can hold. */
  List<String> current() {
    List<String> secrets = listed.get();
    return secrets.isEmpty() ? List.of("") : secrets.stream().limit(MAX_SECRETS).toList();
  }

  /**
   * A proof of each secret, one after another. The purpose keeps a proof from being passed off as
   * one of another kind.
   */
  static byte[] prove(List<String> secrets, String purpose, byte[] message) {
    ByteArrayOutputStream proofs = new ByteArrayOutputStream();
    secrets.forEach(secret -> proofs.writeBytes(proof(secret, purpose, message)));
    return proofs.toByteArray();
  }

  /** Those of this node's secrets that another node's proofs show it to hold. */
  List<String> provenBy(byte[] proofs, String purpose, byte[] message) {
    return current().stream()
        .filter(secret -> contains(proofs, proof(secret, purpose, message)))
        .toList();
  }

  private static boolean contains(byte[] proofs, byte[] wanted) {
    return IntStream.range(0, proofs.length / PROOF_BYTES)
        .mapToObj(at -> Arrays.copyOfRange(proofs, at * PROOF_BYTES, (at + 1) * PROOF_BYTES))
        .anyMatch(proof -> MessageDigest.isEqual(proof, wanted));
  }

  private static byte[] proof(String secret, String purpose, byte[] message) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(("tenon cluster " + secret).getBytes(UTF_8), "HmacSHA256"));
      mac.update((purpose + "\n").getBytes(UTF_8));
      return mac.doFinal(message);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
