package dev.tenon.formats.rows;

import dev.tenon.storage.bytes.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a job adds to an input's own {@code --exclude-keys}. Equal instances must rewrite alike. */
public interface Exclusions {
  /** Gives null for a value that it cannot read. The result is valid until the next call. */
  interface Rewrite {
    @Nullable Slice apply(Slice value);
  }

  /** The path of a list that holds for every input of the job that has its columns. */
  @Nullable String sharedList();

  /** Each way in which the job rewrites a column to match it. They are for one thread. */
  List<Rewrite> rewrites(String column);
}
