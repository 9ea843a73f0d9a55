package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column or a field inside one, with the one type that holds all its values.
 *
 * @param size a decimal's digits, or the bytes of a fixed binary
 * @param scale the digits after the point, of a decimal or of a time's seconds
 * @param required whether its file promises that it is never null
 * @param fields a struct's; a list's one element; a map's key and value
 * @param arrow what Arrow's schema in a Parquet footer says of it, serialised
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Column(
    String name,
    Type type,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int size,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int scale,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean required,
    List<Column> fields,
    @Nullable String arrow) {
  /** {@link Values} says which Java object stands for each. */
  public enum Type {
    /** Not known, as for a CSV column that nothing has looked at or that is all blank. */
    NONE,
    /** Parquet's type for a column that can only be null. */
    NULL,
    BOOLEAN,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    DECIMAL,
    HALF,
    FLOAT,
    DOUBLE,
    /** Version 1 stored it under the other name. */
    @JsonAlias("BYTES")
    TEXT,
    /** Any value, as the text of its JSON. */
    JSON,
    ENUM,
    BINARY,
    FIXED,
    UUID,
    INTERVAL,
    DATE,
    TIME,
    TIME_UTC,
    /** A date and time with no zone. */
    TIMESTAMP,
    TIMESTAMP_UTC,
    /** The timestamp of Hive, Impala and Spark. */
    INT96,
    LIST,
    MAP,
    STRUCT;

    public boolean isInteger() {
      return compareTo(INT8) >= 0 && compareTo(UINT64) <= 0;
    }

    public boolean isSigned() {
      return compareTo(INT8) >= 0 && compareTo(INT64) <= 0;
    }

    /** Of an integer. */
    public int bits() {
      return switch (this) {
        case INT8, UINT8 -> 8;
        case INT16, UINT16 -> 16;
        case INT32, UINT32 -> 32;
        default -> 64;
      };
    }

    public boolean isFloating() {
      return this == HALF || this == FLOAT || this == DOUBLE;
    }

    public boolean isNumber() {
      return isInteger() || isFloating() || this == DECIMAL;
    }

    public boolean isNested() {
      return this == LIST || this == MAP || this == STRUCT;
    }
  }

  public Column {
    name = requireNonNullElse(name, "");
    fields = fields == null ? List.of() : List.copyOf(fields);
  }

  public Column(String name, Type type) {
    this(name, type, 0, 0);
  }

  public Column(String name, Type type, int size, int scale) {
    this(name, type, size, scale, false, List.of(), null);
  }

  public static Column nested(String name, Type type, List<Column> fields) {
    return new Column(name, type, 0, 0, false, fields, null);
  }

  public static Column listOf(String name, Column element) {
    return nested(name, Type.LIST, List.of(element.named("element")));
  }

  public Column named(String other) {
    return new Column(other, type, size, scale, required, fields, arrow);
  }

  public Column withRequired(boolean other) {
    return new Column(name, type, size, scale, other, fields, arrow);
  }

  public Column withArrow(@Nullable String other) {
    return new Column(name, type, size, scale, required, fields, other);
  }

  /** Whether values of the two are the same things, whatever may be null. */
  public boolean sameType(Column other) {
    return type == other.type
        && size == other.size
        && scale == other.scale
        && fields.size() == other.fields.size()
        && IntStream.range(0, fields.size())
            .allMatch(
                at ->
                    fields.get(at).name.equals(other.fields.get(at).name)
                        && fields.get(at).sameType(other.fields.get(at)));
  }

  /** Whether it, or any field in it, passes a test. */
  public boolean contains(Predicate<Column> test) {
    return test.test(this) || fields.stream().anyMatch(field -> field.contains(test));
  }

  /** Without the structs in it that have no fields. It is empty if nothing else is in it. */
  public Optional<Column> withoutEmptyStructs() {
    List<Column> left =
        fields.stream().flatMap(field -> field.withoutEmptyStructs().stream()).toList();
    return type.isNested() && left.isEmpty()
        ? Optional.empty()
        : Optional.of(new Column(name, type, size, scale, required, left, arrow));
  }

  /** The paths of what {@link #withoutEmptyStructs} leaves out. */
  public Stream<String> emptyStructs() {
    return withoutEmptyStructs().isEmpty()
        ? Stream.of(name)
        : fields.stream()
            .flatMap(
                field ->
                    field.named(type == Type.LIST ? name : name + "." + field.name).emptyStructs());
  }

  /** The column of this name or, for {@code a.b}, that field of a struct. */
  public static Optional<Column> find(List<Column> columns, String path) {
    return columns.stream()
        .filter(column -> column.name.equals(path))
        .findFirst()
        .or(
            () ->
                columns.stream()
                    .filter(
                        column -> column.type == Type.STRUCT && path.startsWith(column.name + "."))
                    .flatMap(
                        column ->
                            find(column.fields, path.substring(column.name.length() + 1)).stream())
                    .map(field -> field.named(path).withRequired(false))
                    .findFirst());
  }

  /**
   * The columns, where the one that {@link #find} gives for the other's name has the other's type.
   */
  public static List<Column> retype(List<Column> columns, Column other) {
    boolean whole = columns.stream().anyMatch(column -> column.name.equals(other.name));
    return columns.stream()
        .map(
            column -> {
              if (whole) {
                return column.name.equals(other.name) ? other : column;
              }
              return column.type == Type.STRUCT && other.name.startsWith(column.name + ".")
                  ? nested(
                      column.name,
                      column.type,
                      retype(
                          column.fields,
                          other.named(other.name.substring(column.name.length() + 1))))
                  : column;
            })
        .toList();
  }
}
