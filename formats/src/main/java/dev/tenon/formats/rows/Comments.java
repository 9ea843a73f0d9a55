package dev.tenon.formats.rows;

import dev.tenon.api.join.InputSpec;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The lines of a text file that are no rows, and those that only look so. */
public final class Comments {
  private static final List<String> COMMON = List.of("#", "//");

  /** Null where no line is skipped. */
  private final @Nullable Slice prefix;

  /** Marks that are not skipped, since a row may start with them too. */
  private final List<String> suspected;

  public Comments(InputSpec spec) {
    String given = spec.comment();
    prefix = given == null || given.equals("none") ? null : Bytes.of(given);
    suspected = given == null ? COMMON : List.of();
  }

  /** How many bytes {@link #startAt} needs to see. */
  public int length() {
    return prefix == null ? 0 : prefix.length;
  }

  /** Whether a line that starts here is skipped. */
  public boolean startAt(byte[] bytes, int from, int end) {
    return prefix != null
        && end - from >= prefix.length
        && prefix.sameAs(bytes, from, prefix.length);
  }

  /** The mark that a line starts with, if no option has said whether that makes it a comment. */
  public Optional<String> suspect(String line) {
    return suspected.stream().filter(line::startsWith).findFirst();
  }

  /** Whether a line is skipped or suspected. */
  public boolean resemble(String line) {
    return suspect(line).isPresent() || (prefix != null && line.startsWith(prefix.toString()));
  }

  /** What to add to the flaw of a line, which is empty unless it is suspected. */
  public String advice(Slice line) {
    return suspect(line.toString())
        .map(
            mark ->
                " (if lines that start with %1$s are comments, pass --comment '%1$s')"
                    .formatted(mark))
        .orElse("");
  }
}
