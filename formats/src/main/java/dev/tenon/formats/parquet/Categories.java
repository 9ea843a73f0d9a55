package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.formats.rows.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * The values of an ordered category, in their order. A file has them only as the order of its
 * dictionaries. On the way to a writer they travel in the metadata of their column's Arrow field.
 *
 * @param values the bytes of each, as ISO 8859-1
 * @param agreed false if the input's dictionaries do not add up to one order
 */
record Categories(List<String> values, boolean agreed) {
  static final String KEY = "tenon:categories";

  private static final Categories DISPUTED = new Categories(List.of(), false);

  static boolean isOrdered(Field leaf) {

    return leaf.getDictionary() != null && leaf.getDictionary().isOrdered();
  }

  /** The fields of a column that hold its values, in the order of Parquet's leaves. */
  static List<Field> leaves(Column column) {
    List<Field> leaves = new ArrayList<>();
    if (column.arrow() != null) {
      mapLeaves(
          ArrowSchemas.field(column.arrow()),
          leaf -> {
            leaves.add(leaf);
            return leaf;
          });
    }
    return leaves;
  }

  private static Field mapLeaves(Field field, UnaryOperator<Field> change) {
    return field.getChildren().isEmpty()
        ? change.apply(field)
        : new Field(
            field.getName(),
            field.getFieldType(),
            field.getChildren().stream().map(child -> mapLeaves(child, change)).toList());
  }

  /**
   * By leaf, with null for one that has no order. It is empty for a column that Arrow has not
   * described.
   */
  static List<@Nullable Categories> of(Column column) {
    return leaves(column).stream()
        .<@Nullable Categories>map(
            leaf -> {
              String stored = leaf.getMetadata().get(KEY);
              return stored == null ? null : Json.parse(stored, Categories.class);
            })
        .toList();
  }

  /** The column with these, by leaf. */
  static Column attach(Column column, List<@Nullable Categories> byLeaf) {
    if (column.arrow() == null || byLeaf.stream().allMatch(order -> order == null)) {
      return column;
    }
    Iterator<@Nullable Categories> orders = byLeaf.iterator();
    Field field =
        mapLeaves(
            ArrowSchemas.field(column.arrow()),
            leaf -> {
              Categories order = orders.hasNext() ? orders.next() : null;
              Map<String, String> metadata = new HashMap<>(leaf.getMetadata());
              metadata.compute(
                  KEY,
                  (key, old) ->
                      order == null || leaf.getDictionary() == null
                          ? null
                          : Json.of(order).toString());
              return new Field(
                  leaf.getName(),
                  new FieldType(leaf.isNullable(), leaf.getType(), leaf.getDictionary(), metadata),
                  List.of());
            });
    return column.withArrow(ArrowSchemas.encode(List.of(field)));
  }

  /** A column of several files, with the orders that it has in one more file too. */
  static Column union(Column known, Column other) {
    List<@Nullable Categories> mine = of(known);
    List<@Nullable Categories> theirs = of(other);
    List<@Nullable Categories> both = new ArrayList<>();
    for (int leaf = 0; leaf < mine.size(); leaf++) {
      Categories one = mine.get(leaf);
      Categories two = theirs.size() == mine.size() ? theirs.get(leaf) : null;
      both.add(one == null ? two : two == null ? one : one.plus(two));
    }
    return attach(known, both);
  }

  /** Dictionaries agree if one has all values of the other, in the same order. */
  Categories plus(Categories other) {
    if (!agreed || !other.agreed) {
      return DISPUTED;
    }
    Categories longer = values.size() >= other.values.size() ? this : other;
    Set<String> shorter =
        new LinkedHashSet<>(values.size() >= other.values.size() ? other.values : values);
    return longer.values.stream().filter(shorter::contains).toList().equals(List.copyOf(shorter))
        ? longer
        : DISPUTED;
  }

  static RuntimeException refusal(String column) {
    return badInput(
        "'%1$s' is an ordered category, but the input does not give one order for all its values;"
            + " write all files with the same categories, or drop the order with --type %1$s=text.",
        column);
  }
}
