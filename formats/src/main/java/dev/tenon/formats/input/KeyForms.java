package dev.tenon.formats.input;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Exclusions;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key of {@code --exclude-keys} with each column as it is written, and as the job rewrites it. It
 * is for one thread.
 */
final class KeyForms {
  private final List<List<Exclusions.Rewrite>> rewrites = new ArrayList<>();

  /** There is one for each choice of a rewrite for every column. */
  private final List<Bytes> buffers;

  private final List<Slice> keys = new ArrayList<>();

  /** A list may name a UUID of zeros like any other value. */
  private final KeyValues values =
      new KeyValues(InputSpec.USUAL.with("notNulls", List.of(KeyValues.ZEROS)));

  KeyForms(List<String> columns, @Nullable Exclusions exclusions) {
    int choices = 1;
    for (String column : columns) {
      List<Exclusions.Rewrite> own = new ArrayList<>();
      own.add(value -> value);
      own.addAll(exclusions == null ? List.of() : exclusions.rewrites(column));
      rewrites.add(own);
      choices *= own.size();
    }
    buffers = Stream.generate(Bytes::new).limit(choices).toList();
  }

  /** Takes the wanted columns from a place on. False if one cannot be compared. */
  boolean take(Rows rows, int first) {
    keys.clear();
    for (int choice = 0; choice < buffers.size(); choice++) {
      Bytes key = buffers.get(choice).clear();
      boolean whole = true;
      for (int column = 0, rest = choice; column < rewrites.size(); column++) {
        Slice plain = rows.value(first + column);
        Slice written = plain == null ? values.ofFloat(rows.get(first + column)) : values.of(plain);
        if (written == null) {
          return false;
        }
        List<Exclusions.Rewrite> own = rewrites.get(column);
        Slice value = own.get(rest % own.size()).apply(written);
        rest /= own.size();
        if (value == null || value.length == 0) {
          whole = false;
        } else {
          key.putVarint(value.length).put(value);
        }
      }
      if (whole) {
        keys.add(key);
      }
    }
    return true;
  }

  /** A form with a null in it names nobody, and is not among them. */
  List<Slice> keys() {
    return keys;
  }
}
