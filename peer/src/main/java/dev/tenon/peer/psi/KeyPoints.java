package dev.tenon.peer.psi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.formats.block.Digest;
import dev.tenon.storage.bytes.Bytes;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.ArrayUtils;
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

  private static final int SHA512_BLOCK = 128;
  private static final int HASHED_BYTES = 48;

  private final MessageDigest sha512 = DigestUtils.getSha512Digest();

  /** With its length behind it. */
  private final byte[] domain;

  private final int[] a = X25519Field.create();

  KeyPoints(String domain) {
    this.domain = new Bytes().put(Bytes.of(domain)).put(domain.length()).copy();
    X25519Field.one(a);
    X25519Field.mul(a, A, a);
  }

  static KeyPoints ofJoin(String name) {
    return named("TENON-V02-", name);
  }

  static KeyPoints ofProof(String name) {
    return named("TENON-PROOF-V02-", name);
  }

  private static KeyPoints named(String use, String name) {
    return new KeyPoints(
        use
            + HexFormat.of().formatHex(Digest.sha256().digest(name.getBytes(UTF_8)))
            + "-with-"
            + SUITE);
  }

  /** Little-endian, as X25519 takes it. */
  byte[] of(byte[] key) {
    byte[] bytes =
        BigIntegers.asUnsignedByteArray(
            POINT_BYTES, new BigInteger(1, expand(key), 0, HASHED_BYTES).mod(PRIME));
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
    X25519Field.invVar(u, u);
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
    X25519Field.normalize(square);
    byte[] encoded = new byte[POINT_BYTES];
    X25519Field.encode(square, encoded);
    X25519Field.cmov(Squares.isSquare(encoded) ? 0 : -1, other, 0, u, 0);
    return u;
  }

  /**
   * The standard's expand_message_xmd, for one block. The JDK's SHA-512 makes it five times as fast
   * as Bouncy Castle's.
   */
  private byte[] expand(byte[] key) {
    sha512.update(new byte[SHA512_BLOCK]);
    sha512.update(key);
    sha512.update(new byte[] {0, HASHED_BYTES, 0});
    sha512.update(sha512.digest(domain));
    sha512.update((byte) 1);
    return sha512.digest(domain);
  }
}
