package dev.tenon.cli;

import static dev.tenon.cli.Cli.flat;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tracker.cluster.ClusterSecret;
import dev.tenon.tracker.cluster.Discovery;
import dev.tenon.tracker.cluster.Network;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class ConfigFileTest {
  @TempDir Path dir;

  static List<Path> shipped() {
    return files(Path.of(System.getProperty("tenon.home"), "config")).stream()
        .filter(file -> !file.endsWith("peer.yaml") && !file.endsWith("alerts.yaml"))
        .toList();
  }

  /** Loads a file and starts nothing. */
  private static Network load(String command, Object... arguments) {
    CommandLine line = Main.commandLine();
    Object loaded =
        new ConfigFile()
            .apply(line, line.parseArgs(flat(command, List.of(arguments)).toArray(String[]::new)))
            .subcommand()
            .commandSpec()
            .userObject();
    return loaded instanceof MasterCommand master
        ? master.network(ClusterSecret.NONE)
        : ((WorkerCommand) loaded).network(ClusterSecret.NONE);
  }

  @ParameterizedTest
  @MethodSource("shipped")
  void everyShippedFileLoadsAsWhatItsNameSays(Path file) {
    String[] name = file.getFileName().toString().split("[-.]", -1);
    assertThat(load(name[0], "--config", file).discovery())
        .isInstanceOf(
            Map.<String, Class<?>>of(
                    "multicast",
                    Discovery.Multicast.class,
                    "ec2",
                    Discovery.Aws.class,
                    "ecs",
                    Discovery.Aws.class)
                .getOrDefault(name[1], Discovery.Tcp.class));
  }

  @Test
  void flagsWinOverTheFileAlsoAsWindowsSavesIt() throws IOException {
    Path file =
        write(dir.resolve("w.yaml"), "\uFEFFport: 1\r\ncluster: lab\r\njoin: [a:1, b:2]\r\n");
    assertThat(load("worker", "--config", file, "--port", 2))
        .isEqualTo(
            new Network(
                "lab",
                "127.0.0.1",
                2,
                null,
                new Discovery.Tcp(List.of("a:1", "b:2")),
                ClusterSecret.NONE,
                false));
    assertThat(load("worker", "--join", "c:3", "--config", file).discovery())
        .isEqualTo(new Discovery.Tcp(List.of("c:3")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "slot: 2|w.yaml, line 1: 'slot' is not known here; did you mean 'slots'?",
        "slots: many|w.yaml, line 1: Invalid value for option '--slots'",
        "slots: [|not valid YAML",
        "join: {a: 1}|a value or a list",
        "discovery: multicast|--interface",
        "{discovery: multicast, interface: lo}|needs a secret",
        "discovery: aws|--aws-region",
        "cluster-secret: two words|no spaces",
        "{token: a, read-token: b, cluster-secret: b}|must differ",
        "public-address: 10.0.0.1:5702|needs a secret",
        "join: http://x|HOST:PORT",
        "interface: nope0|no interface 'nope0'"
      })
  void aBadFileStopsTheStart(String text, String message) throws IOException {
    tenon("worker", "--config", write(dir.resolve("w.yaml"), text)).refused(message);
  }

  @Test
  void aJoinsMistakeHasItsLineUnlessAFlagMadeIt() throws IOException {
    Path file =
        write(
            dir.resolve("j.yaml"),
            "leader: a\nfollower: b\nout: c\nmerge: yes\nnegative-rate: 2\n");
    tenon("join", "--config", file)
        .refused("j.yaml, line 5: --negative-rate takes a number from 0 to 1.");
    tenon("join", "--config", file, "--seed", "x")
        .refused(
            "line 5: --negative-rate takes a number from 0 to 1. --seed takes a whole number.");
  }

  @Test
  void aValueStaysAsItWasTyped() throws IOException {
    assertThat(load("worker", "--config", write(dir.resolve("w.yaml"), "cluster: 010")).cluster())
        .isEqualTo("010");
  }

  @Test
  void severalMastersNeedPostgres() {
    tenon("master", "--data-dir", dir, "--masters", 3).refused("jdbc:postgresql");
  }
}
