package dev.tenon.peer.psi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.security.Provider;
import java.security.Security;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.bouncycastle.crypto.hash2curve.HashToCurveProfile;
import org.bouncycastle.crypto.hash2curve.HashToEllipticCurve;
import org.junit.jupiter.api.Test;

class CurveTest {
  private static final String DOMAIN = "QUUX-V01-CS02-with-" + KeyPoints.SUITE;
  private static final List<Provider> PROVIDERS =
      List.of(Multiplier.FASTEST, Security.getProvider("SunEC"));

  private static BigInteger number(byte[] littleEndian) {
    byte[] bytes = littleEndian.clone();
    ArrayUtils.reverse(bytes);
    return new BigInteger(1, bytes);
  }

  /** Q.x of RFC 9380, appendix J.4.2. */
  @Test
  void hashesAsTheStandardDoes() {
    KeyPoints points = new KeyPoints(DOMAIN);
    assertThat(
            Stream.of(
                    "",
                    "abc",
                    "abcdef0123456789",
                    "q128_" + "q".repeat(128),
                    "a512_" + "a".repeat(512))
                .map(text -> number(points.of(text.getBytes(UTF_8))).toString(16)))
        .containsExactly(
            "51125222da5e763d97f3c10fcc92ea6860b9ccbbd2eb1285728f566721c1e65b",
            "7d56d1e08cb0ccb92baf069c18c49bb5a0dcd927eff8dcf75ca921ef7f3e6eeb",
            "3fbe66b9c9883d79e8407150e7c2a1c8680bee496c62fabe4619a72b3cabe90f",
            "227e0bb89de700385d19ec40e857db6e6a3e634b1c32962f370d26f84ff19683",
            "3bcd651ee54d5f7b6013898aab251ee8ecc0688166fce6e9548d38472f6bd196");
  }

  @Test
  void blindsAsBouncyCastlesOwnCurveDoes() {
    HashToEllipticCurve theirs =
        HashToEllipticCurve.getInstance(HashToCurveProfile.CURVE25519W_XMD_SHA_512_ELL2, DOMAIN);
    KeyPoints points = new KeyPoints(DOMAIN);
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      byte[] key = new byte[random.nextInt(40)];
      byte[] secret = new byte[Multiplier.SECRET_BYTES];
      random.nextBytes(key);
      random.nextBytes(secret);
      // Their point has been multiplied by the cofactor, 8, already.
      BigInteger clamped = number(secret).clearBit(255).setBit(254).shiftRight(3);
      BigInteger expected =
          theirs.getAffineXY(theirs.encodeToCurve(key).multiply(clamped).normalize()).getX();
      for (Provider provider : PROVIDERS) {
        assertThat(number(new Multiplier(provider, secret).times(points.of(key))))
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void aJoinsNameChangesItsPoints() {
    assertThat(KeyPoints.ofJoin("a").of(new byte[1]))
        .isNotEqualTo(KeyPoints.ofJoin("b").of(new byte[1]));
  }

  @Test
  void givesNothingForAPointOfLowOrderAndThenGoesOn() {
    for (Provider provider : PROVIDERS) {
      Multiplier secret =
          new Multiplier(provider, "a secret of thirty-two bytes ...".getBytes(UTF_8));
      for (String point :
          List.of(
              "00".repeat(32),
              "01" + "00".repeat(31),
              "ec" + "ff".repeat(30) + "7f",
              "ed" + "ff".repeat(30) + "7f",
              "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
              "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157")) {
        assertThat(secret.times(HexFormat.of().parseHex(point))).as(point).isNull();
      }
      assertThat(secret.times(new KeyPoints(DOMAIN).of(new byte[1])))
          .hasSize(KeyPoints.POINT_BYTES);
    }
  }
}
