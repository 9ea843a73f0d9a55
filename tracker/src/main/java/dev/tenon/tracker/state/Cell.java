package dev.tenon.tracker.state;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.state.Versioned;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A reference, a counter or a topic.
 *
 * @param values the one value, or a topic's latest messages
 * @param receipts each recent caller's last write, so that a repeat of it is answered and not
 *     applied
 */
public record Cell(long version, List<Json> values, Map<String, Receipt> receipts) {
  public static final Cell EMPTY = new Cell(0, List.of(), Map.of());

  /** Well beyond the time for which a caller repeats a write. */
  static final long RECEIPT_MILLIS = 300_000;

  static final int MAX_CALLERS = 2000;
  private static final int MAX_MESSAGES = 1000;
  private static final int MAX_DIGITS = 60;

  public enum Kind {
    REFERENCE,
    COUNTER,
    TOPIC
  }

  /**
   * A write.
   *
   * @param caller makes one write at a time, with a rising sequence number
   * @param expected the version that it replaces, or -1 for any
   */
  public record Write(String caller, long sequence, long expected, Json value) {}

  /**
   * The answer to a write.
   *
   * @param version the one that it made, or 0 if it expected another
   * @param sum a counter's
   */
  public record Receipt(long sequence, long version, Json sum, long at) {}

  public Change<Cell, Receipt> write(Kind kind, Write write, long now) {
    Receipt last = receipts.get(write.caller());
    if (last != null && last.sequence() >= write.sequence()) {
      return new Change<>(this, last);
    }
    if (write.expected() >= 0 && write.expected() != version) {
      return new Change<>(this, new Receipt(write.sequence(), 0, Json.NULL, now));
    }
    List<Json> next =
        switch (kind) {
          case REFERENCE ->
              List.of(Limits.size("A reference's value", write.value(), Limits.VALUE_CHARS));
          case COUNTER ->
              List.of(
                  Json.of(
                      bounded(
                          bounded(write.value().as(BigDecimal.class))
                              .add(
                                  values.isEmpty()
                                      ? BigDecimal.ZERO
                                      : values.get(0).as(BigDecimal.class)))));
          case TOPIC -> append(Limits.size("A message", write.value(), Limits.TASK_CHARS));
        };
    Receipt receipt =
        new Receipt(
            write.sequence(), version + 1, kind == Kind.COUNTER ? next.get(0) : Json.NULL, now);
    Map<String, Receipt> kept = new HashMap<>(receipts);
    kept.values().removeIf(old -> now - old.at() > RECEIPT_MILLIS);
    kept.put(write.caller(), receipt);
    if (kept.size() > MAX_CALLERS) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "More than "
              + MAX_CALLERS
              + " connections wrote this value within 5 minutes; keep connections open, and share"
              + " them.");
    }
    return new Change<>(new Cell(version + 1, next, kept), receipt);
  }

  /** What is kept of the versions after one. */
  public List<Versioned> since(long after) {
    long first = version - values.size() + 1;
    return IntStream.range(0, values.size())
        .filter(at -> first + at > after)
        .mapToObj(at -> new Versioned(first + at, values.get(at)))
        .toList();
  }

  private List<Json> append(Json message) {
    int from = values.size();
    for (long size = message.toString().length();
        from > 0 && values.size() - from + 1 < MAX_MESSAGES;
        from--) {
      size += values.get(from - 1).toString().length();
      if (size > Limits.VALUE_CHARS) {
        break;
      }
    }
    return Stream.concat(values.stream().skip(from), Stream.of(message)).toList();
  }

  private static BigDecimal bounded(BigDecimal number) {
    if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
      throw badInput("A counter has at most %d digits on each side of the point.", MAX_DIGITS);
    }
    return number;
  }
}
