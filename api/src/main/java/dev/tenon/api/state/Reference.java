package dev.tenon.api.state;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One JSON value of up to {@link Limits#VALUE_CHARS} characters. */
public interface Reference {
  Versioned get();

  /** Returns the new version. */
  long set(@Nullable Object value);

  /** Writes only if the version is still this one. */
  boolean compareAndSet(long version, @Nullable Object value);

  /**
   * Hears of later versions, in order. Of several in quick succession it may hear only the last.
   */
  Subscription listen(Consumer<Versioned> listener);
}
