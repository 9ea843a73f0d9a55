package dev.tenon.formats.parquet;

import dev.tenon.formats.rows.Column;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/**
 * A column or a field with the levels at which Parquet stores it. Only the leaves of this tree have
 * values.
 *
 * @param defined the least definition level at which it is not null. A list or a map has an item
 *     from the next one on.
 * @param repeated of a list or a map, the repetition level of each item after the first
 * @param firstLeaf with {@code endLeaf}, its leaves among those of the schema
 */
record Node(
    Column column, int defined, int repeated, List<Node> children, int firstLeaf, int endLeaf) {
  /** The columns of a schema. */
  static List<Node> of(GroupType schema) {
    return fields(schema, 0, 0, 0);
  }

  private static List<Node> fields(GroupType group, int defined, int repeated, int firstLeaf) {
    List<Node> nodes = new ArrayList<>();
    for (Type field : group.getFields()) {
      nodes.add(
          field(
              field,
              defined,
              repeated,
              nodes.isEmpty() ? firstLeaf : nodes.get(nodes.size() - 1).endLeaf));
    }
    return nodes;
  }

  private static Node field(Type type, int defined, int repeated, int firstLeaf) {
    if (type.isRepetition(Type.Repetition.REPEATED)) {
      // Without an annotation above it, it is a list that is never null.
      return nested(
          type,
          Column.Type.LIST,
          true,
          defined,
          repeated + 1,
          List.of(value(type, true, defined + 1, repeated + 1, firstLeaf)));
    }
    boolean required = type.isRepetition(Type.Repetition.REQUIRED);
    return value(type, required, required ? defined : defined + 1, repeated, firstLeaf);
  }

  private static Node value(Type type, boolean required, int defined, int repeated, int firstLeaf) {
    if (type.isPrimitive()) {
      return new Node(
          Schemas.columnOf(type.asPrimitiveType()).withRequired(required),
          defined,
          repeated,
          List.of(),
          firstLeaf,
          firstLeaf + 1);
    }
    GroupType group = type.asGroupType();
    LogicalTypeAnnotation meaning = group.getLogicalTypeAnnotation();
    boolean map =
        meaning instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
            || meaning instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
    if (!(map || meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation)
        || group.getFieldCount() != 1
        || !group.getType(0).isRepetition(Type.Repetition.REPEATED)) {
      return nested(
          type,
          Column.Type.STRUCT,
          required,
          defined,
          repeated,
          fields(group, defined, repeated, firstLeaf));
    }
    Type item = group.getType(0);
    List<Node> parts =
        item.isPrimitive() || (!map && isItsOwnElement(item.asGroupType(), group))
            ? List.of(value(item, true, defined + 1, repeated + 1, firstLeaf))
            : fields(item.asGroupType(), defined + 1, repeated + 1, firstLeaf);
    // A map with no values is a list of its keys.
    return nested(
        type,
        parts.size() == 1 ? Column.Type.LIST : Column.Type.MAP,
        required,
        defined,
        repeated + 1,
        parts);
  }

  /** The format's rules for lists that were written before it had three levels for them. */
  private static boolean isItsOwnElement(GroupType item, GroupType list) {
    return item.getFieldCount() > 1
        || item.getType(0).isRepetition(Type.Repetition.REPEATED)
        || item.getName().equals("array")
        || item.getName().equals(list.getName() + "_tuple");
  }

  private static Node nested(
      Type type,
      Column.Type kind,
      boolean required,
      int defined,
      int repeated,
      List<Node> children) {
    List<Column> fields = children.stream().map(Node::column).toList();
    if (kind != Column.Type.STRUCT) {
      fields =
          kind == Column.Type.LIST
              ? List.of(fields.get(0).named("element"))
              : List.of(
                  fields.get(0).named("key").withRequired(true), fields.get(1).named("value"));
    }
    return new Node(
        Column.nested(type.getName(), kind, fields).withRequired(required),
        defined,
        repeated,
        children,
        children.get(0).firstLeaf,
        children.get(children.size() - 1).endLeaf);
  }
}
