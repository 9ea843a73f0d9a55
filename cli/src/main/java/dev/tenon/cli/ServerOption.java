package dev.tenon.cli;

import java.util.List;
import picocli.CommandLine.Option;

/** For commands that always talk to a cluster. */
final class ServerOption {
  @Option(
      names = "--server",
      split = ",",
      paramLabel = "URL",
      description = "The masters' HTTP addresses (default: " + Servers.DEFAULT + ").")
  private List<String> urls = List.of(Servers.DEFAULT);

  Servers servers() {
    return new Servers(urls);
  }
}
