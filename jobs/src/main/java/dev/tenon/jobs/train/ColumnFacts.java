package dev.tenon.jobs.train;

import dev.tenon.formats.rows.Values;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What some rows hold in one column.
 *
 * @param squares the sum of squared distances from the mean
 * @param names its categories or sparse names; of a column of numbers, only if it was named as one
 *     of those
 * @param firstText where the first value that is no number lies, and what it is
 */
record ColumnFacts(
    long numbers,
    double mean,
    double squares,
    long texts,
    long numberLike,
    boolean lists,
    Set<String> names,
    @Nullable String firstText) {
  static final int MAX_NAMES = 200_000;

  /**
   * A column of numbers may turn out to be one of categories, so this many of its values are kept.
   */
  static final int NUMBER_NAMES = 1000;

  ColumnFacts plus(ColumnFacts more) {
    long all = numbers + more.numbers;
    double gap = more.mean - mean;
    Set<String> union = new TreeSet<>(names);
    more.names.stream().takeWhile(name -> union.size() <= MAX_NAMES).forEach(union::add);
    return new ColumnFacts(
        all,
        all == 0 ? 0 : mean + gap * more.numbers / all,
        all == 0 ? 0 : squares + more.squares + gap * gap * numbers * more.numbers / all,
        texts + more.texts,
        numberLike + more.numberLike,
        lists || more.lists,
        union,
        firstText == null ? more.firstText : firstText);
  }

  /** Gathers them batch by batch. */
  static final class Gatherer {
    /**
     * Numbers as a spreadsheet shows them: with a decimal comma, grouped digits, a unit or a
     * typeset minus.
     */
    private static final Pattern NUMBER_LIKE =
        Pattern.compile("[-+\u2212(]?[$€£¥]?\\h?\\d[\\d.,'\\h]*[%$€£)]?|[-+]?Infinity");

    private final boolean sparse;
    private final boolean categorical;
    private final Set<String> names = new HashSet<>();
    private long numbers;
    private double mean;
    private double squares;
    private long texts;
    private long numberLike;
    private boolean lists;
    private @Nullable String firstText;

    Gatherer(boolean sparse, boolean categorical) {
      this.sparse = sparse;
      this.categorical = categorical;
    }

    /** This moves the cursor, which the cells belong to. */
    void add(Row row, Cells cells) {
      double[] all = cells.numbers();
      for (row.at = 0; row.at < row.size; row.at++) {
        double number = all[row.at];
        if (!sparse && !Double.isNaN(number)) {
          double gap = number - mean;
          mean += gap / ++numbers;
          squares += gap * (number - mean);
        } else if (!addOther(row, cells.value(row.at))) {
          continue;
        }
        if (categorical || lists || texts > 0 || names.size() < NUMBER_NAMES) {
          name(cells.name(row.at));
        }
      }
    }

    /** Takes a value that is no number, and says whether it may be a category. */
    private boolean addOther(Row row, @Nullable Object value) {
      if (value == null) {
        return false;
      }
      if (sparse || value instanceof List || value instanceof Values.Entries) {
        lists = true;
        row.tokens(value, (name, amount) -> name(name));
        return false;
      }
      texts++;
      numberLike += isNumberLike(value.toString()) ? 1 : 0;
      firstText =
          firstText != null ? firstText : String.format("%s has '%.60s'", row.where(), value);
      return true;
    }

    /** Most categories begin with a letter, which spares them the pattern. */
    private static boolean isNumberLike(String text) {
      return !text.isEmpty()
          && (text.charAt(0) == 'I' || !Character.isLetter(text.charAt(0)))
          && NUMBER_LIKE.matcher(text).matches();
    }

    private void name(String name) {
      if (names.size() <= MAX_NAMES) {
        names.add(name);
      }
    }

    ColumnFacts facts() {
      return new ColumnFacts(numbers, mean, squares, texts, numberLike, lists, names, firstText);
    }
  }
}
