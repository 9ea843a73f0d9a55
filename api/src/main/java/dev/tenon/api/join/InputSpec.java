package dev.tenon.api.join;

import static dev.tenon.api.spec.Option.Content.COLUMN;
import static dev.tenon.api.spec.Option.Content.NAME;
import static dev.tenon.api.spec.Option.Content.PATH;
import static dev.tenon.api.spec.Option.Content.ZONE;
import static dev.tenon.api.spec.Option.Trait.LEADER_ONLY;
import static dev.tenon.api.spec.Option.Trait.SETTLES;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How one input is read. Stored runs hold it as JSON with these components' names. */
@WithBuilder
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record InputSpec(
    @Option(help = "The input's format, which its content shows by default.")
        @Nullable Format format,
    @Option(value = NAME, help = "Of text input. Default: UTF-8.") @Nullable String encoding,
    @Option(
            value = NAME,
            label = "FORMAT",
            traits = SETTLES,
            help = "seconds, millis, or a pattern such as 'dd/MM/yyyy HH:mm'. Default: by form.")
        @Nullable String timeFormat,
    @Option(value = ZONE, help = "Of times with no offset. Default: UTC.") @Nullable String zone,
    @Option(
            traits = SETTLES,
            help = "The instant of a local time that a clock change repeats or skips.")
        @Nullable ClockChange clockChange,
    @Option(
            value = COLUMN,
            label = "NAME",
            traits = LEADER_ONLY,
            help = "For CSV with no header: the columns' names, or none to number them from 1.")
        List<String> header,
    @Option(
            label = "CHAR",
            help =
                "Between CSV cells. Default: a comma, semicolon, tab, pipe or \\001, by content.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable String separator,
    @Option(
            choices = {"none", "double"},
            help = "With none, quotes are plain characters in the CSV.")
        @Nullable String quote,
    @Option(
            choices = {"backslash", "double"},
            help = "What protects a quote: by default another, and in Spark's CSV a backslash.")
        @Nullable String escape,
    @Option(
            label = "PREFIX",
            help = "Skip the lines of CSV or JSON lines that start with this, such as '#'.")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable String comment,
    @Option(help = "The decimal mark. By default it is a point, and a doubtful number is refused.")
        @Nullable Decimal decimal,
    @Option(flag = "null", traits = SETTLES, help = "One more spelling of a null.")
        List<String> nulls,
    @Option(
            flag = "not-null",
            traits = SETTLES,
            help = "A key such as NaN or None that is a real key.")
        List<String> notNulls,
    @Option(
            flag = "type",
            label = "COLUMN=TYPE",
            help = "text, int, float, double, decimal(P,S), boolean, date or timestamp.")
        Map<String, String> types,
    @Option(help = "Take folders named name=value as columns of CSV and TFRecord too.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean folderColumns,
    @Option(
            label = "SQL",
            traits = LEADER_ONLY,
            help = "Keep only the rows for which this holds, such as \"not is_bot and bid > 0\".")
        @Nullable String where,
    @Option(
            value = COLUMN,
            traits = LEADER_ONLY,
            help = "Keep only these columns; a.b is a field of a struct.")
        List<String> select,
    @Option(value = COLUMN, traits = LEADER_ONLY, help = "Leave these columns out.")
        List<String> drop,
    @Option(
            value = PATH,
            help = "Leave out the rows that this file lists, by the columns that its header names.")
        @Nullable String excludeKeys)
    implements Checked {
  public static final InputSpec USUAL = SpecReader.with(InputSpec.class);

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
    header = header == null ? List.of() : List.copyOf(header);
    nulls = nulls == null ? List.of() : List.copyOf(nulls);
    notNulls = notNulls == null ? List.of() : List.copyOf(notNulls);
    types = types == null ? Map.of() : Map.copyOf(types);
    select = select == null ? List.of() : List.copyOf(select);
    drop = drop == null ? List.of() : List.copyOf(drop);
    separator = separator == null ? null : separatorOf(separator);
  }

  /** It starts from the defaults. */
  public static InputSpecBuilder builder() {
    return InputSpecBuilder.builder(USUAL);
  }

  @Override
  public void check(Checks checks) {
    checks
        .need(
            "encoding",
            encoding == null
                || (encoding.matches("\\w[\\w.:+-]*") && Charset.isSupported(encoding)),
            "--encoding takes a name such as UTF-8, UTF-16 or windows-1252.")
        .need(
            "header", differ(header), "--header takes none, or a name of its own for each column.")
        .need(
            "separator",
            separator == null || separator.matches("[\\x01-\\x7f&&[^\"\\r\\n]]"),
            "--separator takes one ASCII character, tab, or a code such as \\001.")
        .need(
            "comment",
            comment == null || comment.matches("[!-~][ -~]{0,15}"),
            "--comment takes the start of a line, such as '#', in up to 16 ASCII characters.")
        .need(
            "where",
            where == null || (!where.isBlank() && where.length() <= 20_000),
            "--where takes a condition of up to 20,000 characters. Put a long list of values in a"
                + " file: --exclude-keys leaves its rows out, and a join with it keeps them.")
        .need("select", differ(select), "--select takes the names of columns, each once.")
        .need("drop", differ(drop), "--drop takes the names of columns, each once.");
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

  private static boolean differ(List<String> names) {
    return Set.copyOf(names).size() == names.size();
  }

  /** This spec with one field changed, or left out for a null. */
  public InputSpec with(String field, @Nullable Object value) {
    return Json.of(this).with(Json.of(Collections.singletonMap(field, value))).as(InputSpec.class);
  }
}
