package dev.tenon.peer.psi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.records.block.Digest;
import java.math.BigInteger;
import java.util.HexFormat;
import org.apache.commons.lang3.ArrayUtils;
import org.bouncycastle.crypto.digests.SHA512Digest;
import org.bouncycastle.crypto.hash2curve.MessageExpansion;
import org.bouncycastle.crypto.hash2curve.impl.XmdMessageExpansion;
import org.bouncycastle.math.ec.rfc7748.X25519Field;
import org.bouncycastle.util.BigIntegers;

/**
 * Hashes keys onto Curve25519 by RFC 9380's {@code curve25519_XMD:SHA-512_ELL2_NU_}. It gives the
 * u-coordinate, and leaves the cofactor to X25519's clamping. A plain hash would not do as a
 * coordinate, since it would show whether it lies on the curve or on its twist. It is for one
 * thread.
 */
final class KeyPoints {
  static final int POINT_BYTES = 32;
  static final String SUITE = "curve25519_XMD:SHA-512_ELL2_NU_";

  private static final BigInteger PRIME = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));

  /** The curve is v^2 = u^3 + A u^2 + u. */
  private static final int A = 486_662;

  private static final int SECURITY_BITS = 128;
  private static final int HASHED_BYTES = 48;

  private final MessageExpansion expansion =
      new XmdMessageExpansion(new SHA512Digest(), SECURITY_BITS);
  private final byte[] domain;
  private final int[] one = X25519Field.create();
  private final int[] a = X25519Field.create();

  KeyPoints(String domain) {
    this.domain = domain.getBytes(UTF_8);
    X25519Field.one(one);
    X25519Field.mul(one, A, a);
  }

  static KeyPoints ofJoin(String name) {
    return new KeyPoints(
        "TENON-V01-"
            + HexFormat.of().formatHex(Digest.sha256().digest(name.getBytes(UTF_8)))
            + "-with-"
            + SUITE);
  }

  /** Little-endian, as X25519 takes it. */
  byte[] of(byte[] key) {
    byte[] bytes =
        BigIntegers.asUnsignedByteArray(
            POINT_BYTES,
            new BigInteger(1, expansion.expandMessage(key, domain, HASHED_BYTES)).mod(PRIME));
    ArrayUtils.reverse(bytes);
    int[] hashed = X25519Field.create();
    X25519Field.decode255(bytes, hashed);
    int[] u = elligator(hashed);
    X25519Field.normalize(u);
    X25519Field.encode(u, bytes);
    return bytes;
  }

  /** Of u = -A / (1 + 2 r^2) and -u - A, just one lies on the curve. */
  private int[] elligator(int[] r) {
    int[] u = X25519Field.create();
    X25519Field.sqr(r, u);
    X25519Field.mul(u, 2, u);
    X25519Field.addOne(u);
    X25519Field.inv(u, u);
    X25519Field.mul(u, A, u);
    X25519Field.negate(u, u);

    int[] other = X25519Field.create();
    X25519Field.add(u, a, other);
    X25519Field.carry(other);
    int[] square = X25519Field.create();
    X25519Field.mul(other, u, square);
    X25519Field.addOne(square);
    X25519Field.mul(square, u, square);
    X25519Field.negate(other, other);
    X25519Field.cmov(
        X25519Field.sqrtRatioVar(square, one, X25519Field.create()) ? 0 : -1, other, 0, u, 0);
    return u;
  }
}
