package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file.
 *
 * @param wanted the columns to offer as values
 * @param keyColumns how many of those, from the first, a CSV header is recognised by
 * @param shape null for the file's own columns
 * @param reach null where rows of any time are needed
 * @param skipInvalid whether the caller counts unusable rows and goes on
 */
public record Reading(
    InputSpec spec,
    List<String> wanted,
    int keyColumns,
    @Nullable Shape shape,
    Use use,
    boolean skipInvalid,
    @Nullable Reach reach,
    @Nullable Exclusions exclusions) {
  /** For a job that rewrites no keys. */
  public Reading(
      InputSpec spec,
      List<String> wanted,
      int keyColumns,
      @Nullable Shape shape,
      Use use,
      boolean skipInvalid,
      @Nullable Reach reach) {
    this(spec, wanted, keyColumns, shape, use, skipInvalid, reach, null);
  }

  /** What the caller takes from each row. */
  public enum Use {
    /** The wanted values alone, so a file of columns need not read the others. */
    VALUES,
    /** All its fields, by name. */
    FIELDS,
    /** Its bytes, with just the shape's columns in the shape's order. */
    BYTES
  }

  /** A whole file as it is. */
  public static Reading of(InputSpec spec, List<String> wanted) {
    return new Reading(spec, wanted, wanted.size(), null, Use.FIELDS, false, null);
  }

  public Reading with(@Nullable Shape other) {
    return new Reading(spec, wanted, keyColumns, other, use, skipInvalid, reach, exclusions);
  }

  public Reading with(Use other) {
    return new Reading(spec, wanted, keyColumns, shape, other, skipInvalid, reach, exclusions);
  }

  /** With these columns after the wanted ones. */
  public Reading plus(List<String> more) {
    return new Reading(
        spec,
        Stream.concat(wanted.stream(), more.stream()).toList(),
        keyColumns,
        shape,
        use,
        skipInvalid,
        reach,
        exclusions);
  }

  public String encoding() {
    return requireNonNullElse(spec.encoding(), "UTF-8");
  }

  /** Whether one of the {@link Values} is null, or is spelled as {@code --null} says. */
  public boolean isNull(@Nullable Object value) {
    return value == null
        || (!spec.nulls().isEmpty()
            && !Values.isNested(value)
            && spec.nulls().stream().anyMatch(spelling -> spells(spelling, value)));
  }

  private static boolean spells(String spelling, Object value) {
    if (value instanceof Number number && !(value instanceof Long)) {
      // Nobody knows how many zeros a fraction is printed with.
      Numeral typed = Numeral.of(spelling);
      BigDecimal wanted = typed == null ? null : Numeral.exact(typed);
      BigDecimal exact = Numeral.exact(number);
      if (wanted != null && exact != null && wanted.compareTo(exact) == 0) {
        return true;
      }
    }
    return spelling.equals(Values.text(value));
  }

  /** Whether its options may leave rows out. */
  public boolean filters() {
    return reach != null || spec.where() != null || (shape != null && !shape.lists().isEmpty());
  }

  /** Returns a reading that wants no column, and so takes just those that its filter needs. */
  public Reading forFilter() {
    return new Reading(spec, List.of(), 0, shape, Use.VALUES, skipInvalid, reach, exclusions);
  }

  public Reading unfiltered() {
    return !filters()
        ? this
        : new Reading(
            spec.with("where", null),
            wanted,
            keyColumns,
            shape == null ? null : shape.excluding(List.of(), List.of()),
            use,
            skipInvalid,
            null);
  }
}
