package dev.tenon.tracker.service;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Page;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks the two arguments of a paged list. */
final class Paging {
  private Paging() {}

  static int limit(int limit) {
    if (limit < 1 || limit > Page.MAX_ITEMS) {
      throw badInput("A page holds 1 to %,d items, not %,d.", Page.MAX_ITEMS, limit);
    }
    return limit;
  }

  static long number(@Nullable String after, long otherwise) {
    if (after != null && !after.matches("[0-9]{1,18}")) {
      throw badInput("'%.40s' is not the 'next' of an earlier page.", after);
    }
    return after == null ? otherwise : Long.parseLong(after);
  }

  /** Cuts a list that holds one item more than the limit if there are more. */
  static <T> Page<T> of(List<T> items, int limit, Function<T, Object> cursor) {
    return items.size() <= limit
        ? new Page<>(items, null)
        : new Page<>(items.subList(0, limit), cursor.apply(items.get(limit - 1)).toString());
  }
}
