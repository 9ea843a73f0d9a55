package dev.tenon.jobs.join.state;

import dev.tenon.api.Block;
import dev.tenon.formats.block.BlockWriter;
import java.io.IOException;
import java.util.List;

/** What a partition remembers from one step to the next. */
public interface Journal extends BlockWriter.Cuts {
  Checkpoint latest() throws IOException;

  /** False if another attempt has stored this step first, or a later one. */
  boolean save(Checkpoint checkpoint) throws IOException;

  /** Takes the next blocks, once they are published. */
  void note(List<Block> blocks);

  /** The blocks from a number on, and perhaps a few before it. */
  List<Block> blocks(int from) throws IOException;
}
