package dev.tenon.jobs.join.state;

import dev.tenon.api.Block;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * For a partition whose keys are all at hand. It stores nothing, so another attempt starts over.
 */
public final class OneStepJournal implements Journal {
  private final List<Block> blocks = new CopyOnWriteArrayList<>();

  @Override
  public Checkpoint latest() {
    return Checkpoint.START;
  }

  @Override
  public boolean save(Checkpoint checkpoint) {
    return true;
  }

  @Override
  public void note(List<Block> published) {
    blocks.addAll(published);
  }

  @Override
  public List<Block> blocks(int from) {
    return List.copyOf(blocks);
  }

  @Override
  public int recorded(int block) {
    return 0;
  }

  @Override
  public void record(int block, int rows) {}
}
