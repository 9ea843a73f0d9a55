package dev.tenon.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Print the script that completes commands and options in bash and zsh.",
    footer = {"", "Example:", "  source <(tenon completion)"})
final class CompletionCommand implements Runnable {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec command;

  @Override
  public void run() {
    requireNonNull(command)
        .commandLine()
        .getOut()
        .print(AutoComplete.bash("tenon", Main.commandLine()));
  }
}
