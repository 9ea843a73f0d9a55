package dev.tenon.formats;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Cells that are plain numbers, or nearly. */
public final class RandomCells {
  private static final List<String> ODD =
      List.of(
          "",
          "-0",
          "-0.0",
          "007",
          "1.",
          ".5",
          "+1",
          "1e3",
          "-",
          "1.2.3",
          " 12 ",
          "NaN",
          "NULL",
          "NA",
          "16777217",
          "9007199254740993",
          "9223372036854775807",
          "-9223372036854775808",
          "9223372036854775808",
          "0.010000000",
          "0.00000000000000000000001",
          "100000000.0",
          "é");

  private RandomCells() {}

  /** Returns a column, whose numbers have up to some number of digits. */
  public static List<String> column(Random random, int rows) {
    int most = 1 + random.nextInt(21);
    int kind = random.nextInt(4);
    int odd = random.nextInt(3) * random.nextInt(rows) + 1;
    return Stream.generate(
            () ->
                random.nextInt(odd * 4) == 0
                    ? ODD.get(random.nextInt(ODD.size()))
                    : number(random, most, kind))
        .limit(rows)
        .toList();
  }

  private static String number(Random random, int most, int kind) {
    BigDecimal digits = new BigDecimal(new BigInteger(random.nextInt(1 + most * 10 / 3), random));
    BigDecimal size =
        switch (kind) {
          case 0 -> digits;
          case 1 -> digits.movePointLeft(random.nextInt(most + 2));
          case 2 -> new BigDecimal(Double.toString(random.nextDouble() * most));
          default -> new BigDecimal(Float.toString(random.nextFloat() * most));
        };
    return (random.nextInt(4) == 0 ? size.negate() : size).toPlainString();
  }
}
