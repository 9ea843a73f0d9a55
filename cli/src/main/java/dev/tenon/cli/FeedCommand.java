package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "feed",
    description = "Manage feeds: named passes over a dataset, which trainers read by epoch.",
    subcommands = {
      FeedCommand.Create.class,
      FeedCommand.Show.class,
      FeedCommand.Save.class,
      FeedCommand.Restore.class,
      FeedCommand.Close.class,
      FeedCommand.Delete.class
    },
    footer = {
      "",
      "Example:",
      "  tenon feed create train --dataset out/merged --epochs 3 --seed 7",
      "  tenon feed show train"
    })
final class FeedCommand {
  private FeedCommand() {}

  abstract static class Named extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The feed.")
    String name = "";

    @Mixin ServerOption server = new ServerOption();

    final String path() {
      return "feeds/" + Servers.segment(name);
    }

    final int print(FeedView feed) {
      return print(feed, () -> text(feed));
    }
  }

  @Command(
      name = "create",
      description = "Create a feed. With the same settings again, nothing happens.")
  static final class Create extends Named {
    @Option(
        names = "--dataset",
        required = true,
        paramLabel = "PATH",
        description = "A join's output, one side of it, or any folder of blocks.")
    private String dataset = "";

    @Option(
        names = "--mode",
        paramLabel = "MODE",
        description = "shared (default), parallel or lockstep.")
    private FeedSpec.Mode mode = FeedSpec.Mode.SHARED;

    @Option(names = "--epochs", paramLabel = "N", description = "Default: 1.")
    private int epochs = 1;

    @Option(
        names = "--seed",
        paramLabel = "N",
        description = "Shuffles the blocks and their rows in each epoch (default: 0, no shuffle).")
    private long seed;

    @Option(names = "--keep-row-order", description = "Let --seed shuffle only the blocks.")
    private boolean keepRowOrder;

    @Option(
        names = "--from",
        paramLabel = "N",
        description = "Leave out blocks that end earlier; a time as in block names.")
    private @Nullable Long from;

    @Option(names = "--to", paramLabel = "N", description = "Leave out blocks that start later.")
    private @Nullable Long to;

    @Option(names = "--follow", description = "Keep adding blocks while the dataset grows.")
    private boolean follow;

    @Option(
        names = "--after",
        paramLabel = "FEED",
        description = "Leave out what that feed has acknowledged.")
    private @Nullable String after;

    @Option(
        names = "--lease",
        converter = Units.Span.class,
        paramLabel = "SPAN",
        description = "How long a silent reader keeps its blocks (default: 15s).")
    private long lease;

    @Option(
        names = "--reindex",
        description = "Read the folder, though this cluster has written it.")
    private boolean reindex;

    @Override
    public Integer call() throws InterruptedException {
      Servers servers = server.servers();
      FeedView feed =
          servers.post(
              "feeds",
              new FeedSpec(
                  name,
                  absolute(dataset),
                  mode,
                  epochs,
                  seed,
                  from,
                  to,
                  follow,
                  after,
                  lease,
                  reindex,
                  keepRowOrder),
              FeedView.class);
      if (feed.state() == FeedView.State.INDEXING && !follow) {
        new JobWatch(err()).onCluster(servers, feed.job(), 0);
      }
      FeedView listed = servers.get(path(), FeedView.class);
      if (listed.state() == FeedView.State.FAILED) {
        throw badInput("%s", listed.waitingFor());
      }
      return print(listed);
    }
  }

  @Command(name = "show", description = "Show a feed's coverage and readers, or all feeds'.")
  static final class Show extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The feed.")
    private @Nullable String name;

    @Mixin private ServerOption server = new ServerOption();

    @Override
    public Integer call() {
      if (name != null) {
        FeedView feed = server.servers().get("feeds/" + Servers.segment(name), FeedView.class);
        return print(feed, () -> text(feed));
      }
      List<FeedView> all = server.servers().list("feeds?limit=1000", FeedView.class);
      return print(
          Map.of("items", all),
          () ->
              all.isEmpty()
                  ? "No feeds; make one with 'tenon feed create NAME --dataset PATH'."
                  : all.stream().map(FeedCommand::text).collect(Collectors.joining("\n\n")));
    }
  }

  @Command(name = "save", description = "Print a feed's position, to keep with a checkpoint.")
  static final class Save extends Named {
    @Override
    public Integer call() {
      Json position = server.servers().get(path() + "/position", Json.class);
      return print(position, position::toString);
    }
  }

  @Command(
      name = "restore",
      description = "Set a feed to a saved position, which ends its readers.")
  static final class Restore extends Named {
    @Parameters(index = "1", paramLabel = "FILE", description = "What 'tenon feed save' printed.")
    private Path file = Path.of("");

    @Override
    public Integer call() {
      return print(
          server
              .servers()
              .call("PUT", path() + "/position", Json.of(YamlFile.read(file).tree()))
              .as(FeedView.class));
    }
  }

  @Command(name = "close", description = "Stop following, so that the feed can end.")
  static final class Close extends Named {
    @Override
    public Integer call() {
      return print(server.servers().post(path() + "/close", null, FeedView.class));
    }
  }

  @Command(name = "delete", description = "Forget a feed. Its readers end, and its blocks stay.")
  static final class Delete extends Named {
    @Override
    public Integer call() {
      return print(
          server.servers().call("DELETE", path(), null), () -> "Deleted the feed " + name + ".");
    }
  }

  private static String text(FeedView feed) {
    return Terminal.safe(
            "Feed "
                + feed.spec().name()
                + " is "
                + Terminal.word(feed.state()).replace('_', ' ')
                + ": "
                + Terminal.word(feed.spec().mode())
                + ", "
                + Terminal.count(feed.rows(), "row")
                + " in "
                + Terminal.count(feed.blocks(), "block")
                + " of "
                + feed.spec().dataset()
                + "."
                + (feed.waitingFor() == null
                    ? ""
                    : feed.state() == FeedView.State.FAILED
                        ? " " + feed.waitingFor()
                        : " It waits for " + feed.waitingFor() + "."))
        + "\n"
        + ClusterText.table(
            List.of("EPOCH", "BLOCKS", "ACKNOWLEDGED", "LEASED"),
            feed.epochs().stream()
                .map(
                    epoch ->
                        LongStream.of(
                                epoch.epoch(), epoch.blocks(), epoch.acknowledged(), epoch.leased())
                            .mapToObj(Terminal::count)
                            .toList()))
        + (feed.missingRanks().isEmpty()
            ? ""
            : "\nNo reader has the rank "
                + feed.missingRanks().stream()
                    .map(String::valueOf)
                    .collect(Collectors.joining(", "))
                + ".")
        + feed.lost().stream()
            .map(
                lost ->
                    "\nLost: "
                        + Terminal.safe(lost.name())
                        + ", last heard at "
                        + Instant.ofEpochSecond(lost.heardAt() / 1000)
                        + " with "
                        + Terminal.count(lost.blocks(), "block")
                        + ".")
            .collect(Collectors.joining())
        + (feed.readers().isEmpty()
            ? ""
            : "\n"
                + ClusterText.table(
                    List.of("READER", "STATE", "LEASED", "ACKNOWLEDGED", "PADDED", "DROPPED"),
                    feed.readers().stream()
                        .map(
                            reader ->
                                Stream.concat(
                                        Stream.of(
                                            reader.name(),
                                            !reader.alive()
                                                ? "gone"
                                                : reader.waitingMillis() > 0
                                                    ? "waiting"
                                                    : "reading"),
                                        LongStream.of(
                                                reader.leased(),
                                                reader.acknowledged(),
                                                reader.padded(),
                                                reader.dropped())
                                            .mapToObj(Terminal::count))
                                    .toList())));
  }
}
