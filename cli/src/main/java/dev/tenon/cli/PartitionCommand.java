package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Options;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.partition.Partitioner;
import dev.tenon.storage.Storage;
import dev.tenon.worker.WorkerSettings;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "partition",
    description =
        "Write flat input as partition folders, by CityHash32 of the key, as Fedlearner does.",
    footer = {
      "",
      "Example:",
      "  tenon partition --input clicks.csv --out parts --partitions 8 --sort time"
    })
final class PartitionCommand extends Subcommand {
  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "A file, folder or glob.")
  private String input = "";

  @Option(names = "--out", required = true, paramLabel = "DIR", description = "A new folder.")
  private String out = "";

  @Option(
      names = "--partitions",
      required = true,
      paramLabel = "N",
      description = "How many folders.")
  private int partitions;

  @Option(
      names = "--sort",
      paramLabel = "ORDER",
      description = "key or time (default: the input's order).")
  private Partitioner.Order order = Partitioner.Order.INPUT;

  /** It reads and writes its input as a join does its leader. */
  @Mixin
  private SpecFlags flags =
      new SpecFlags(
          JoinSpec.class,
          option ->
              Options.of(InputSpec.class).find(option.flag()) != null
                  || List.of("key", "time", "skip-invalid", "compression", "memory")
                      .contains(option.flag()));

  @Override
  public Integer call() throws IOException {
    if (partitions < 1 || partitions > JoinSpec.MAX_PARTITIONS) {
      throw badInput("--partitions lies between 1 and 10,000.");
    }
    JoinSpec spec =
        SpecReader.read(
            JoinSpec.class,
            flags
                .given(path -> input(path, null))
                .put("leader", input(input, null))
                .put("follower", "-")
                .put("out", absolute(out))
                .put("partitions", partitions)
                .put("joiner", order == Partitioner.Order.TIME ? "stream" : "exact"),
            Notation.FILE);
    long memory =
        WorkerSettings.local(
                spec.run().memory() == 0 ? WorkerSettings.defaultMemory() : spec.run().memory())
            .memory();
    Partitioner.Result result =
        new Partitioner(Storage.anywhere(), Plans.of(spec))
            .run(order, memory, (fraction, rows) -> {});
    warn(result.warnings());
    return print(
        result,
        () ->
            "Wrote "
                + Terminal.count(result.rows().stream().mapToLong(rows -> rows).sum(), "row")
                + " into "
                + Terminal.count(partitions, "partition")
                + " under "
                + out
                + (result.invalid() == 0
                    ? "."
                    : ", and skipped " + Terminal.count(result.invalid(), "invalid row") + "."));
  }
}
