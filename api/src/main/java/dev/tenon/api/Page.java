package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A part of a long list.
 *
 * @param next what to pass as {@code after} for the next part, or null at the end
 */
public record Page<T>(
    List<T> items, @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable String next) {
  public static final int MAX_ITEMS = 1000;

  /** A part of a list that is at hand in whole. */
  public static <T> Page<T> slice(List<T> all, @Nullable String after, int limit) {
    int from = (int) Math.min(all.size(), number(after, 0));
    int to = Math.min(all.size(), from + limit(limit));
    return new Page<>(all.subList(from, to), to < all.size() ? Integer.toString(to) : null);
  }

  /** Returns the size asked for, or refuses it. */
  public static int limit(int limit) {
    new Checks()
        .need(
            "limit",
            limit >= 1 && limit <= MAX_ITEMS,
            String.format(Locale.ROOT, "A page holds 1 to %,d items, not %,d.", MAX_ITEMS, limit))
        .end();
    return limit;
  }

  /** Reads a {@code next} that is a number. */
  public static long number(@Nullable String after, long otherwise) {
    if (after != null && !after.matches("[0-9]{1,18}")) {
      throw badInput("'%.40s' is not the 'next' of an earlier page.", after);
    }
    return after == null ? otherwise : Long.parseLong(after);
  }

  /** Cuts a list that holds one item more than the limit if there are more. */
  public static <T> Page<T> of(List<T> items, int limit, Function<T, Object> cursor) {
    return items.size() <= limit
        ? new Page<>(items, null)
        : new Page<>(items.subList(0, limit), cursor.apply(items.get(limit - 1)).toString());
  }
}
