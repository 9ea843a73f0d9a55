package dev.tenon.bench;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.formats.block.BlockName;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Enters blocks in the index and writes no files. Its spec is the number of partitions, of 1,000
 * blocks each.
 */
public final class BlocksJob implements JobType {
  @Override
  public String name() {
    return "blocks";
  }

  @Override
  public Plan plan(PlanContext context) {
    int partitions = context.spec().as(Integer.class);
    if (!context.stages().isEmpty()) {
      return new Plan.Done(Json.NULL);
    }
    context.declare(new Dataset("/bench/" + context.job(), List.of()));
    return partitions == 0
        ? new Plan.Done(Json.NULL)
        : new Plan.Stage(
            "commit",
            IntStream.range(0, partitions)
                .mapToObj(partition -> new Plan.Task(Json.of(partition), partition))
                .toList());
  }

  @Override
  public Outcome run(TaskContext context) {
    int partition = context.payload().as(Integer.class);
    List<Block.Data> files = List.of(new Block.Data(1_000_000, 1), new Block.Data(1_000_000, 2));
    context.commit(
        IntStream.range(0, 1000)
            .mapToObj(
                number ->
                    new Block(
                        partition,
                        number,
                        new BlockName("bench", partition, number).id(number, number),
                        4096,
                        number,
                        number,
                        files))
            .toList());
    return Outcome.done(null);
  }
}
