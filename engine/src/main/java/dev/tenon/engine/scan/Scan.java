package dev.tenon.engine.scan;

import dev.tenon.engine.keys.Progress;
import dev.tenon.storage.Scratch;
import java.io.IOException;

/** Reads some ranges of input once, and stages the files that later stages need of them. */
public interface Scan {
  Scanner.Result scan(Scanner.Work work, Scratch.Staging staging, Progress progress)
      throws IOException;
}
