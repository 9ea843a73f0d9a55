package dev.tenon.api.join;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one input is read. Each field is the command line's option of that name, and may be null for
 * its default. In JSON these fields can also stand among those of the spec that holds this record.
 *
 * @param clockChange null where no option has said
 * @param header the names of a CSV's columns where it has no header, or just "none" to number them
 * @param quote "none" or "double"
 * @param escape "backslash" or "double"
 * @param comment what a line of CSV or JSON lines starts with if it is no row
 * @param decimal null for a point, where nothing makes that doubtful
 * @param nulls more spellings of a null
 * @param notNulls keys that look like a null, and are real
 * @param types by column
 * @param where a condition in SQL
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record InputSpec(
    @Nullable Format format,
    @Nullable String encoding,
    @Nullable String timeFormat,
    @Nullable String zone,
    @Nullable ClockChange clockChange,
    List<String> header,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String separator,
    @Nullable String quote,
    @Nullable String escape,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String comment,
    @Nullable Decimal decimal,
    List<String> nulls,
    List<String> notNulls,
    Map<String, String> types,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean folderColumns,
    @Nullable String where,
    List<String> select,
    List<String> drop,
    @Nullable String excludeKeys) {
  public static final InputSpec USUAL =
      new InputSpec(
          null, null, null, null, null, List.of(), null, null, null, null, null, List.of(),
          List.of(), Map.of(), false, null, List.of(), List.of(), null);

  /** The decimal mark of numbers in text. The other mark may then part thousands. */
  public enum Decimal {
    POINT,
    COMMA
  }

  /** Which of its two instants is meant by a local time that a clock change repeats or skips. */
  public enum ClockChange {
    EARLIER,
    LATER
  }

  public InputSpec {
    header = requireNonNullElse(header, List.of());
    nulls = requireNonNullElse(nulls, List.of());
    notNulls = requireNonNullElse(notNulls, List.of());
    types = requireNonNullElse(types, Map.of());
    select = requireNonNullElse(select, List.of());
    drop = requireNonNullElse(drop, List.of());
    separator = separator == null ? null : separatorOf(separator);
    new Checks()
        .need(
            "encoding",
            encoding == null || isEncoding(encoding),
            "--encoding takes a name such as UTF-8, UTF-16 or windows-1252.")
        .need(
            "zone",
            zone == null || isZone(zone),
            "--zone takes a name such as Europe/Berlin, or an offset such as +08:00.")
        .need(
            "header",
            areNames(header),
            "--header takes none, or a name of its own for each column.")
        .need(
            "separator",
            separator == null || separator.matches("[\\x01-\\x7f&&[^\"\\r\\n]]"),
            "--separator takes one ASCII character, tab, or a code such as \\001.")
        .need(
            "quote", quote == null || quote.matches("none|double"), "--quote takes none or double.")
        .need(
            "escape",
            escape == null || escape.matches("backslash|double"),
            "--escape takes backslash or double.")
        .need(
            "comment",
            comment == null || comment.matches("[!-~][ -~]{0,15}"),
            "--comment takes the start of a line, such as '#', in up to 16 ASCII characters.")
        .need("nulls", nulls.stream().allMatch(Objects::nonNull), "--null needs a value.")
        .need("notNulls", notNulls.stream().allMatch(Objects::nonNull), "--not-null needs a value.")
        .need(
            "types",
            types.values().stream().allMatch(Objects::nonNull),
            "--type takes COLUMN=TYPE.")
        .need(
            "where",
            where == null || (!where.isBlank() && where.length() <= 20_000),
            "--where takes a condition of up to 20,000 characters. Put a long list of values in a"
                + " file: --exclude-keys leaves its rows out, and a join with it keeps them.")
        .need("select", areNames(select), "--select takes the names of columns, each once.")
        .need("drop", areNames(drop), "--drop takes the names of columns, each once.")
        .need(
            "excludeKeys",
            excludeKeys == null || Limits.isPath(excludeKeys),
            "--exclude-keys needs a path.")
        .end();
    header = List.copyOf(header);
    nulls = List.copyOf(nulls);
    notNulls = List.copyOf(notNulls);
    types = Map.copyOf(types);
    select = List.copyOf(select);
    drop = List.copyOf(drop);
  }

  /** A shell makes control characters hard to type. */
  private static String separatorOf(String typed) {
    if (typed.equals("tab") || typed.equals("\\t")) {
      return "\t";
    }
    if (typed.matches("\\\\[0-7]{1,3}")) {
      return Character.toString(Integer.parseInt(typed.substring(1), 8));
    }
    return typed.matches("\\\\(x|u00)\\p{XDigit}{2}")
        ? Character.toString(Integer.parseInt(typed.substring(typed.length() - 2), 16))
        : typed;
  }

  static boolean isEncoding(String name) {
    return name.matches("\\w[\\w.:+-]*") && Charset.isSupported(name);
  }

  static boolean isZone(String name) {
    return name.equals("UTC")
        || ZoneId.getAvailableZoneIds().contains(name)
        || name.matches("Z|[-+](0\\d|1[0-7]):[0-5]\\d");
  }

  private static boolean areNames(List<String> names) {
    return names.stream().allMatch(name -> name != null && !name.isBlank())
        && names.stream().distinct().count() == names.size();
  }

  /** This spec with one field changed, or left out for a null. */
  public InputSpec with(String field, @Nullable Object value) {
    return Json.of(this).with(Json.of(Collections.singletonMap(field, value))).as(InputSpec.class);
  }

  /** The files and folders that it names. */
  public List<String> paths() {
    return excludeKeys == null ? List.of() : List.of(excludeKeys);
  }
}
