package dev.tenon.formats.parquet;

import dev.tenon.formats.rows.Column;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Arrow's schema in a footer, from which pandas and Polars know zones, categories and durations.
 */
final class ArrowSchemas {
  private ArrowSchemas() {}

  /**
   * The columns, each with its field of this schema. A schema that cannot be read is only a hint
   * that is lost.
   */
  static List<Column> attach(String schema, List<Column> columns) {
    Map<String, Field> fields = new HashMap<>();
    try {
      decode(schema).forEach(field -> fields.put(field.getName(), field));
    } catch (RuntimeException | OutOfMemoryError e) {
      // Arrow allocates whatever length a damaged schema claims, and that one request fails.
      return columns;
    }
    return columns.stream()
        .map(
            column ->
                column.arrow() == null && fields.containsKey(column.name())
                    ? column.withArrow(encode(List.of(fields.get(column.name()))))
                    : column)
        .toList();
  }

  private static List<Field> decode(String schema) {
    ByteBuffer message = ByteBuffer.wrap(Base64.getDecoder().decode(schema));
    return Schema.deserializeMessage(message).getFields();
  }

  static String encode(List<Field> fields) {
    return Base64.getEncoder().encodeToString(new Schema(fields).serializeAsMessage());
  }

  /** Of {@link Column#arrow}. */
  static Field field(String arrow) {
    return decode(arrow).get(0);
  }

  /** To Parquet it is a plain integer, in the unit of this time of day. */
  static Column duration(Column time) {
    Column plain = new Column(time.name(), Column.Type.INT64).withRequired(time.required());
    return plain.withArrow(
        encode(List.of(Field.nullable(time.name(), new ArrowType.Duration(unitOf(time))))));
  }

  private static TimeUnit unitOf(Column column) {
    return column.scale() == 3
        ? TimeUnit.MILLISECOND
        : column.scale() == 6 ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
  }

  /** pyarrow cannot read a null in a list of fixed size. */
  static String withPlainLists(String arrow) {
    return encode(List.of(withPlainLists(field(arrow))));
  }

  private static Field withPlainLists(Field field) {
    ArrowType type =
        field.getType() instanceof ArrowType.FixedSizeList
            ? ArrowType.List.INSTANCE
            : field.getType();
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), type, field.getDictionary(), field.getMetadata()),
        field.getChildren().stream().map(ArrowSchemas::withPlainLists).toList());
  }

  /** To Parquet a duration is a plain integer. */
  static boolean durationsDiffer(String one, String other) {
    return durationsDiffer(field(one), field(other));
  }

  private static boolean durationsDiffer(Field one, Field other) {
    if (one.getType() instanceof ArrowType.Duration first
        && other.getType() instanceof ArrowType.Duration second) {
      return first.getUnit() != second.getUnit();
    }
    boolean byName = one.getType() instanceof ArrowType.Struct;
    return one.getChildren().stream()
        .anyMatch(
            child ->
                other.getChildren().stream()
                    .anyMatch(
                        twin ->
                            (!byName || child.getName().equals(twin.getName()))
                                && durationsDiffer(child, twin)));
  }

  /** Readers pair fields with columns by their place, so every column needs one. */
  static String of(List<Column> columns) {
    AtomicLong dictionaries = new AtomicLong();
    return encode(
        columns.stream()
            .map(
                column ->
                    column.arrow() == null
                        ? fieldOf(column)
                        : carried(
                            field(column.arrow()), column.name(), !column.required(), dictionaries))
            .toList());
  }

  /**
   * A category is ordered only where its {@link Categories} have given the dictionary that order.
   */
  private static Field carried(
      Field field, String name, boolean nullable, AtomicLong dictionaries) {
    DictionaryEncoding given = field.getDictionary();
    Map<String, String> metadata = new TreeMap<>(field.getMetadata());
    boolean ordered = metadata.remove(Categories.KEY) != null;
    DictionaryEncoding dictionary =
        given == null
            ? null
            : new DictionaryEncoding(
                dictionaries.getAndIncrement(), ordered, roomy(given.getIndexType()));
    return new Field(
        name,
        new FieldType(nullable, field.getType(), dictionary, metadata),
        field.getChildren().stream()
            .map(child -> carried(child, child.getName(), child.isNullable(), dictionaries))
            .toList());
  }

  /**
   * pandas takes the smallest index that one file needs, and a block may hold the categories of
   * many.
   */
  private static ArrowType.Int roomy(ArrowType.Int index) {
    return index.getIsSigned()
        ? new ArrowType.Int(Math.max(Integer.SIZE, index.getBitWidth()), true)
        : index;
  }

  private static Field fieldOf(Column column) {
    List<Field> children = column.fields().stream().map(ArrowSchemas::fieldOf).toList();
    return new Field(
        column.name(),
        new FieldType(!column.required(), typeOf(column), null),
        column.type() == Column.Type.MAP
            ? List.of(
                new Field("key_value", FieldType.notNullable(ArrowType.Struct.INSTANCE), children))
            : children);
  }

  private static ArrowType typeOf(Column column) {
    TimeUnit unit = unitOf(column);
    return switch (column.type()) {
      case NULL -> ArrowType.Null.INSTANCE;
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
          new ArrowType.Int(column.type().bits(), column.type().isSigned());
      case DECIMAL ->
          new ArrowType.Decimal(column.size(), column.scale(), column.size() > 38 ? 256 : 128);
      case HALF -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case NONE, TEXT, JSON -> ArrowType.Utf8.INSTANCE;
      case ENUM, BINARY -> ArrowType.Binary.INSTANCE;
      case FIXED, UUID, INTERVAL -> new ArrowType.FixedSizeBinary(Schemas.length(column));
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME, TIME_UTC -> new ArrowType.Time(unit, column.scale() == 3 ? 32 : 64);
      case TIMESTAMP, INT96 -> new ArrowType.Timestamp(unit, null);
      case TIMESTAMP_UTC -> new ArrowType.Timestamp(unit, "UTC");
      case LIST -> ArrowType.List.INSTANCE;
      case MAP -> new ArrowType.Map(false);
      case STRUCT -> ArrowType.Struct.INSTANCE;
    };
  }
}
