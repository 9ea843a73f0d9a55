package dev.tenon.formats;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Reading;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.bytes.Window;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

public final class Readings {
  private Readings() {}

  /** UTF-8 in any format, with these columns as the key. */
  public static Reading of(List<String> key) {
    return Reading.of(InputSpec.USUAL, key);
  }

  /** Over a window of the test's own size. */
  public static Opening opening(Window window, String name, List<String> key) {
    return new Opening(
        FileBytes.of(Path.of(name), new byte[0]),
        window,
        true,
        Reading.of(InputSpec.USUAL.with("quote", "double"), key),
        Map.of(),
        bounds -> true);
  }
}
