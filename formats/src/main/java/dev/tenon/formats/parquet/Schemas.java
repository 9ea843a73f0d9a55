package dev.tenon.formats.parquet;

import dev.tenon.formats.convert.StoredValues;
import dev.tenon.formats.rows.Column;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** Between Parquet's types and {@link Column}s. */
final class Schemas {
  private static final Map<LogicalTypeAnnotation, Column.Type> PLAIN =
      Map.of(
          LogicalTypeAnnotation.stringType(),
          Column.Type.TEXT,
          LogicalTypeAnnotation.jsonType(),
          Column.Type.JSON,
          LogicalTypeAnnotation.enumType(),
          Column.Type.ENUM,
          LogicalTypeAnnotation.uuidType(),
          Column.Type.UUID,
          LogicalTypeAnnotation.intervalType(),
          Column.Type.INTERVAL,
          LogicalTypeAnnotation.dateType(),
          Column.Type.DATE,
          LogicalTypeAnnotation.float16Type(),
          Column.Type.HALF,
          LogicalTypeAnnotation.unknownType(),
          Column.Type.NULL);

  private Schemas() {}

  /** An annotation that is not known here leaves the stored type. */
  static Column columnOf(PrimitiveType type) {
    String name = type.getName();
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      return new Column(name, Column.Type.DECIMAL, decimal.getPrecision(), decimal.getScale());
    }
    if (meaning instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer) {
      return new Column(
          name, Column.Type.valueOf((integer.isSigned() ? "INT" : "UINT") + integer.getBitWidth()));
    }
    if (meaning instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
      return new Column(
          name,
          time.isAdjustedToUTC() ? Column.Type.TIME_UTC : Column.Type.TIME,
          0,
          digits(time.getUnit()));
    }
    if (meaning instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation time) {
      return new Column(
          name,
          time.isAdjustedToUTC() ? Column.Type.TIMESTAMP_UTC : Column.Type.TIMESTAMP,
          0,
          digits(time.getUnit()));
    }
    Column.Type plain = meaning == null ? null : PLAIN.get(meaning);
    if (plain != null) {
      return new Column(name, plain);
    }
    return type.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        ? new Column(name, Column.Type.FIXED, type.getTypeLength(), 0)
        : new Column(name, Column.Type.valueOf(type.getPrimitiveTypeName().name()));
  }

  private static int digits(TimeUnit unit) {
    return unit == TimeUnit.MILLIS ? 3 : unit == TimeUnit.MICROS ? 6 : 9;
  }

  static MessageType messageOf(List<Column> columns) {
    return new MessageType("schema", columns.stream().map(Schemas::typeOf).toList());
  }

  private static org.apache.parquet.schema.Type typeOf(Column column) {
    Repetition repetition = column.required() ? Repetition.REQUIRED : Repetition.OPTIONAL;
    List<org.apache.parquet.schema.Type> fields =
        column.fields().stream().map(Schemas::typeOf).toList();
    return switch (column.type()) {
      case STRUCT -> new GroupType(repetition, column.name(), fields);
      case LIST ->
          org.apache.parquet.schema.Types.buildGroup(repetition)
              .as(LogicalTypeAnnotation.listType())
              .addField(new GroupType(Repetition.REPEATED, "list", fields))
              .named(column.name());
      case MAP ->
          org.apache.parquet.schema.Types.buildGroup(repetition)
              .as(LogicalTypeAnnotation.mapType())
              .addField(new GroupType(Repetition.REPEATED, "key_value", fields))
              .named(column.name());
      default ->
          org.apache.parquet.schema.Types.primitive(stored(column), repetition)
              .length(length(column))
              .as(meaning(column))
              // The library's default for floats is an order that pyarrow and Polars do not know.
              .columnOrder(column.type().isFloating() ? ColumnOrder.typeDefined() : null)
              .named(column.name());
    };
  }

  private static PrimitiveTypeName stored(Column column) {
    if (length(column) > 0) {
      return PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    }
    return switch (column.type()) {
      case BOOLEAN, FLOAT, DOUBLE, INT96 -> PrimitiveTypeName.valueOf(column.type().name());
      case NULL, INT8, INT16, INT32, UINT8, UINT16, UINT32, DATE -> PrimitiveTypeName.INT32;
      case INT64, UINT64, TIMESTAMP, TIMESTAMP_UTC -> PrimitiveTypeName.INT64;
      case DECIMAL -> column.size() <= 9 ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64;
      case TIME, TIME_UTC ->
          column.scale() == 3 ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64;
      default -> PrimitiveTypeName.BINARY;
    };
  }

  /** Of a value that is stored in a fixed number of bytes; else 0. */
  static int length(Column column) {
    return switch (column.type()) {
      case FIXED -> column.size();
      case UUID -> 16;
      case INTERVAL -> 12;
      case HALF -> 2;
      case DECIMAL ->
          StoredValues.isBytes(column)
              ? BigInteger.TEN.pow(column.size()).bitLength() / Byte.SIZE + 1
              : 0;
      default -> 0;
    };
  }

  private static @Nullable LogicalTypeAnnotation meaning(Column column) {
    Column.Type type = column.type();
    TimeUnit unit =
        column.scale() == 3
            ? TimeUnit.MILLIS
            : column.scale() == 6 ? TimeUnit.MICROS : TimeUnit.NANOS;
    return switch (type) {
      case NONE -> LogicalTypeAnnotation.stringType();
      case DECIMAL -> LogicalTypeAnnotation.decimalType(column.scale(), column.size());
      case INT8, INT16, UINT8, UINT16, UINT32, UINT64 ->
          LogicalTypeAnnotation.intType(type.bits(), type.isSigned());
      case TIME, TIME_UTC -> LogicalTypeAnnotation.timeType(type == Column.Type.TIME_UTC, unit);
      case TIMESTAMP, TIMESTAMP_UTC ->
          LogicalTypeAnnotation.timestampType(type == Column.Type.TIMESTAMP_UTC, unit);
      default ->
          PLAIN.entrySet().stream()
              .filter(entry -> entry.getValue() == type)
              .map(Map.Entry::getKey)
              .findFirst()
              .orElse(null);
    };
  }
}
