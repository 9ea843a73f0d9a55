package dev.tenon.peer.psi;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import org.apache.commons.lang3.ArrayUtils;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;

class SquaresTest {
  private static final BigInteger PRIME = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));

  private static void assertAsEulerSays(BigInteger number) {
    byte[] bytes = BigIntegers.asUnsignedByteArray(32, number);
    ArrayUtils.reverse(bytes);
    assertThat(Squares.isSquare(bytes))
        .as("%s is a square", number)
        .isEqualTo(number.modPow(PRIME.shiftRight(1), PRIME).bitLength() <= 1);
  }

  @Test
  void agreesWithEulersCriterion() {
    Random random = new Random(1);
    for (int bits = 0; bits < 255; bits++) {
      BigInteger power = BigInteger.ONE.shiftLeft(bits);
      assertAsEulerSays(power);
      assertAsEulerSays(power.subtract(BigInteger.ONE));
      assertAsEulerSays(PRIME.subtract(power));
      assertAsEulerSays(new BigInteger(254 - bits, random).shiftLeft(bits));
      for (int turn = 0; turn < 8; turn++) {
        assertAsEulerSays(new BigInteger(320, random).mod(PRIME));
      }
    }
  }
}
