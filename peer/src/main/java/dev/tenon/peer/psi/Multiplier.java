package dev.tenon.peer.psi;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import javax.crypto.KeyAgreement;
import org.apache.commons.lang3.ArrayUtils;
import org.conscrypt.Conscrypt;
import org.jspecify.annotations.Nullable;

/** Multiplies points by a secret, with a library's X25519. It is for one thread. */
final class Multiplier {
  static final int SECRET_BYTES = 32;

  /** What comes before a bare key in RFC 8410's encodings. */
  private static final byte[] SECRET_HEADER =
      HexFormat.of().parseHex("302e020100300506032b656e04220420");

  private static final byte[] POINT_HEADER = HexFormat.of().parseHex("302a300506032b656e032100");
  private static final String ALGORITHM = "XDH";

  /** Conscrypt is about four times as fast as the JDK, where it has a native library. */
  static final Provider FASTEST =
      Conscrypt.isAvailable() ? Conscrypt.newProvider() : Security.getProvider("SunEC");

  private final KeyFactory keys;
  private final KeyAgreement agreement;
  private final PrivateKey secret;

  Multiplier(Provider provider, byte[] secret) {
    try {
      keys = KeyFactory.getInstance(ALGORITHM, provider);
      agreement = KeyAgreement.getInstance(ALGORITHM, provider);
      this.secret =
          keys.generatePrivate(new PKCS8EncodedKeySpec(ArrayUtils.addAll(SECRET_HEADER, secret)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no X25519.", e);
    }
  }

  static boolean isSlow() {
    return !Conscrypt.isAvailable();
  }

  /** Null for a point of low order, whose product is the same for every secret. */
  byte @Nullable [] times(byte[] point) {
    try {
      agreement.init(secret);
      agreement.doPhase(
          keys.generatePublic(new X509EncodedKeySpec(ArrayUtils.addAll(POINT_HEADER, point))),
          true);
      return agreement.generateSecret();
    } catch (InvalidKeyException e) {
      return null;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("X25519 has refused 32 bytes as a point.", e);
    }
  }
}
