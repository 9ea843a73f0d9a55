package dev.tenon.api.state;

import java.util.List;
import java.util.function.Consumer;

/**
 * Messages of up to {@link Limits#TASK_CHARS} characters, numbered from 1. The latest 1,000 are
 * kept, within {@link Limits#VALUE_CHARS} characters; a reader that falls behind sees a gap in the
 * numbers.
 */
public interface Topic {
  /** Returns the message's number. */
  long publish(Object message);

  List<Versioned> read(long after);

  /** Hears of each message after a number, once and in order. */
  Subscription listen(long after, Consumer<Versioned> listener);
}
