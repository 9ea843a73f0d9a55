package dev.tenon.api.state;

import java.math.BigDecimal;
import java.util.function.Consumer;

/** An exact sum that starts at 0, with up to 60 digits before the point and 60 after it. */
public interface Counter {
  BigDecimal get();

  /** Returns the sum just after this addition. */
  BigDecimal add(BigDecimal amount);

  default BigDecimal add(long amount) {
    return add(BigDecimal.valueOf(amount));
  }

  /** Hears of later sums. Of several in quick succession it may hear only the last. */
  Subscription listen(Consumer<BigDecimal> listener);
}
