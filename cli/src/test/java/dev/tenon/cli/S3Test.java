package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.WorkerView;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.input.Listing;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.S3Settings;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.Tenon;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.StreamSupport;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("heavy")
class S3Test {
  @TempDir static Path home;
  private static Seaweed s3;
  @TempDir Path dir;

  @BeforeAll
  static void start() throws IOException {
    s3 = new Seaweed(home);
  }

  @AfterAll
  static void stop() {
    s3.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, 20_000_000})
  void theFirstWriterWinsInOnePartOrManyAndRangesAreRead(int size) throws IOException {
    Storage storage = s3.storage();
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    Path file = Seaweed.BUCKET.resolve("once/a b+é" + size);
    assertThat(storage.publish(new Bytes().put(bytes), Seaweed.BUCKET, file)).isTrue();
    assertThat(storage.publish(new Bytes().put(new byte[size + 1]), Seaweed.BUCKET, file))
        .isFalse();
    assertThat(Arrays.mismatch(storage.readAll(file), bytes)).isEqualTo(-1);
    byte[] part = new byte[size / 10];
    storage.read(file, size / 2, part, part.length);
    assertThat(Arrays.mismatch(part, Arrays.copyOfRange(bytes, size / 2, size / 2 + part.length)))
        .isEqualTo(-1);
    assertThat(Listing.of(storage, "s3://bucket/once").files()).contains(storage.describe(file));

    Path copy = Seaweed.BUCKET.resolve("copies/" + size);
    assertThat(List.of(storage.publish(file, copy), storage.publish(file, copy)))
        .containsExactly(true, false);
    assertThat(Arrays.mismatch(storage.readAll(copy), bytes)).isEqualTo(-1);
  }

  @Test
  void anObjectIsKnownByItsTag() throws IOException {
    Storage storage = s3.storage();
    Path file = Seaweed.BUCKET.resolve("tagged/a.csv");
    storage.publish("one", Seaweed.BUCKET, file);
    InputFile first = storage.describe(file);
    storage.replace("two", Seaweed.BUCKET, file);
    long now = storage.describe(file).modified();
    assertThatThrownBy(
            () ->
                storage.checkUnchanged(new InputFile(first.path(), first.size(), now, first.tag())))
        .hasMessageContaining("has changed");
    // A release stored no tag.
    storage.checkUnchanged(new InputFile(first.path(), first.size(), now));
  }

  @Test
  void aDownloadThatBreaksOffIsTakenUp() throws Exception {
    Path log = Logs.writeLog(dir.resolve("a.csv"), 100_000, 1);
    Path file = Path.of(s3.upload(log, "cut/a.csv"));
    try (Wiretap link = new Wiretap(s3.port)) {
      Storage.useS3(new S3Settings(Seaweed.endpoint(link.port()), null, false, false));
      link.cutAfter(500_000);
      try (InputStream in = Storage.anywhere().read(file)) {
        await().until(link::isCut);
        link.mend();
        link.hangUp();
        assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo(Files.readString(log));
      }
      assertThat(link.seen()).contains("Range: bytes=");
    }
  }

  @Test
  void listsMoreThanAPage() throws IOException {
    Storage storage = s3.storage();
    for (int file = 0; file < 1100; file++) {
      storage.publish("", Seaweed.BUCKET, Seaweed.BUCKET.resolve("many/" + file));
    }
    assertThat(Listing.of(storage, "s3://bucket/many/*").files()).hasSize(1100);
    storage.deleteTree(Seaweed.BUCKET.resolve("many"));
    assertThat(storage.list(Seaweed.BUCKET.resolve("many"))).isEmpty();
  }

  @Test
  void buildsDayByDayAsOnDisk() throws IOException {
    String file =
        """
        leader: {input: '%s'}
        add:
          - label: {input: '%s', key: example_id, window: 1h, prefix: click_}
          - history: {input: '%<s', key: example_id, columns: {before: {sum: n, window: 1d}}}
        negative-rate: 0.5
        """;
    Path a = Logs.writeLog(dir.resolve("a.csv"), 9000, 1);
    Path b = Logs.writeLog(dir.resolve("b.csv"), 12_000, 2);
    Path here = Logs.write(dir.resolve("here.yaml"), file.formatted(a, b));
    Path there =
        Logs.write(
            dir.resolve("there.yaml"),
            file.formatted(s3.upload(a, "build/a.csv"), s3.upload(b, "build/b.csv")));
    for (List<String> options : List.of(List.<String>of(), List.of("--each", "1d"))) {
      String out = "s3://bucket/build/out" + options.size();
      Cli.tenon("build", here, "--out", dir.resolve("out" + options.size()), options).ok();
      Cli.tenon("build", there, "--out", out, options, s3.flags()).ok();
      Cli.tenon("build", there, "--out", out, options, "--overwrite", "--memory", "1m", s3.flags())
          .ok();
      assertThat(Cli.tenon("cat", out, s3.flags()).ok().out())
          .isNotEmpty()
          .isEqualTo(Cli.tenon("cat", dir.resolve("out" + options.size())).ok().out());
      assertThat(Cli.tenon("verify", out, s3.flags()).ok().out()).contains("digest as reported");
      assertThat(Cli.tenon("explain", out, "k0", s3.flags()).ok().out()).contains("credited");
    }
  }

  @Test
  void joinsSpillsOverwritesPartitionsAndTrainsAsOnDisk() throws IOException {
    Path a = Logs.writeLog(dir.resolve("a.csv"), 60_000, 1);
    Path b = Logs.writeLog(dir.resolve("b.csv"), 30_000, 3);
    List<Object> options =
        List.of("--merge", "--partitions", 3, "--memory", "1m", "--negative-rate", 1, s3.flags());
    JoinReport onDisk = Cli.join(a, b, dir.resolve("out"), options).report();
    Path out = Seaweed.BUCKET.resolve("all/out");
    Cli.join(s3.upload(a, "all/a.csv"), s3.upload(b, "all/b.csv"), out, s3.flags()).ok();
    Cli.join("s3://bucket/all/a.csv", b, out, options)
        .refused("s3://bucket/all/out", "--overwrite");
    Cli.join(
            a,
            Logs.write(dir.resolve("bad.csv"), "example_id,x\na,1\nb,2,3\n"),
            out,
            "--overwrite",
            s3.flags())
        .refused("bad.csv, row 3");
    Cli.tenon("verify", out, s3.flags()).ok();
    assertThat(
            Cli.join("s3://bucket/all/a.csv", "s3://bucket/all/b*", out, options, "--overwrite")
                .report())
        .isEqualTo(onDisk);
    assertThat(Cli.tenon("verify", out, s3.flags()).ok().out())
        .contains("60,000 rows", "digest as reported");
    assertThat(Cli.tenon("explain", out, "k3", s3.flags()).ok().out()).contains("matched");
    assertThat(
            Cli.tenon(
                    "partition",
                    "--input",
                    "s3://bucket/all/b.csv",
                    "--out",
                    "s3://bucket/all/parts",
                    "--partitions",
                    2,
                    "--sort",
                    "key",
                    s3.flags())
                .ok()
                .out())
        .contains("30,000 rows");
    assertThat(Cli.tenon("cat", "s3://bucket/all/parts", s3.flags()).ok().out().lines())
        .hasSize(30_000);
    for (Path folder : List.of(dir, out.getParent())) {
      Cli.tenon(
              "train",
              "--input",
              folder.resolve("out"),
              "--label",
              "joined",
              "--rounds",
              2,
              "--per-entity",
              "example_id",
              "--out",
              folder.resolve("model"),
              s3.flags())
          .ok();
      Cli.tenon(
              "score",
              "--input",
              b,
              "--model",
              folder.resolve("model"),
              "--out",
              folder.resolve("scores"),
              s3.flags())
          .ok();
    }
    assertThat(Cli.tenon("cat", "s3://bucket/all/scores", s3.flags()).ok().out())
        .isEqualTo(Cli.tenon("cat", dir.resolve("scores")).ok().out());
    Cli.join("s3://absent/a", b, dir.resolve("x"), s3.flags())
        .refused("bucket absent does not exist");
  }

  @Test
  void workersThatShareNoDiskJoinWithAnotherPartyAndServeTheBlocks() throws Exception {
    Path a = Parties.log(dir.resolve("a.csv"), 20_000, 1);
    Path b = Parties.log(dir.resolve("b.csv"), 20_000, 2);
    List<Object> options = List.of("--partitions", 6, "--block-rows", 500, s3.flags());
    JoinReport alone = Cli.join(a, b, dir.resolve("alone"), options).report();
    Parties parties = new Parties(dir.resolve("leader"));
    int port = Processes.freePort();
    int http = Processes.freePort();
    try (Processes processes = new Processes(dir)) {
      processes.environment.putAll(Seaweed.KEYS);
      List<Object> shared = List.of("--root", "s3://bucket/cluster", s3.flags());
      processes.start(
          "master",
          "--data-dir",
          "tracker",
          "--port",
          port,
          "--http-port",
          http,
          "--peer-listen",
          "127.0.0.1:" + parties.followerPort,
          shared);
      for (int worker = 0; worker < 2; worker++) {
        processes.start("worker", "--join", "127.0.0.1:" + port, "--slots", 1, shared);
      }
      Processes.until(
          () ->
              assertThat(
                      new Servers(List.of("127.0.0.1:" + http)).list("workers", WorkerView.class))
                  .hasSize(2));
      String input = s3.upload(b, "cluster/b.csv");
      Future<Cli> leader = parties.start(Side.LEADER, a, options);
      assertThat(
              Cli.tenon(
                      "join",
                      "--json",
                      "--role",
                      "follower",
                      "--input",
                      input,
                      "--out",
                      "s3://bucket/cluster/out",
                      "--peer",
                      "127.0.0.1:" + parties.leaderPort,
                      "--server",
                      "127.0.0.1:" + http,
                      options)
                  .report()
                  .follower())
          .isEqualTo(alone.follower());
      Parties.end(leader).ok();
      assertThat(Cli.tenon("verify", parties.out, "s3://bucket/cluster/out", s3.flags()).ok().out())
          .contains("both sides aligned");
      Cli.join(
              input,
              "s3://bucket/elsewhere",
              Seaweed.BUCKET.resolve("cluster/x"),
              "--server",
              "127.0.0.1:" + http)
          .refused("roots");
      try (Tenon tenon = Tenon.connect("127.0.0.1:" + port)) {
        tenon.feeds().create(FeedSpec.of("f", "s3://bucket/cluster/out/follower"));
        try (FeedReader reader =
            tenon.read("f", Feeds.Opening.of(null), FeedReader.Acknowledge.ON_NEXT)) {
          assertThat(
                  StreamSupport.stream(reader.spliterator(), false)
                      .mapToLong(block -> block.records().size())
                      .sum())
              .isEqualTo(alone.pairs());
        }
      }
    }
  }

  @Test
  void everyMemberOfACompressedObjectIsRead() throws IOException {
    Path packed = dir.resolve("a.csv.gz");
    List<String> lines = Files.readAllLines(Logs.writeLog(dir.resolve("a.csv"), 200_000, 1));
    for (int first = 0; first < lines.size(); first += 50) {
      try (OutputStream out =
          new GZIPOutputStream(
              Files.newOutputStream(
                  packed, StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
        out.write(
            (String.join("\n", lines.subList(first, Math.min(lines.size(), first + 50))) + "\n")
                .getBytes(UTF_8));
      }
    }
    assertThat(
            Cli.tenon("cat", s3.upload(packed, "members/a.csv.gz"), s3.flags()).ok().out().lines())
        .hasSize(200_000);
  }

  @Test
  void aRefusalShowsTheStoresReason() throws Exception {
    String input = s3.upload(Logs.writeLog(dir.resolve("a.csv"), 3, 1), "refused/a.csv");
    try (Processes processes = new Processes(dir)) {
      processes.environment.putAll(
          Map.of("AWS_ACCESS_KEY_ID", "tenon", "AWS_SECRET_ACCESS_KEY", "wrong"));
      Process cat = processes.start("cat", input, s3.flags());
      assertThat(processes.exit(cat)).isEqualTo(2);
      assertThat(processes.log(cat)).contains("SignatureDoesNotMatch").hasLineCount(1);
    }
  }

  @Test
  void joinsPrivatelyAsOnDiskAndLeavesNoSecret() throws Exception {
    Path a = Parties.log(dir.resolve("a.csv"), 2000, 1);
    Path b = Parties.log(dir.resolve("b.csv"), 2000, 2);
    List<Object> options =
        List.of("--private", "--partitions", 3, "--negative-rate", 0.5, s3.flags());
    Parties here = new Parties(dir.resolve("out"));
    Parties there = new Parties(Seaweed.BUCKET.resolve("private/out"));
    List<String> digests = new ArrayList<>();
    for (Parties parties : List.of(here, there)) {
      Future<Cli> leader =
          parties.start(Side.LEADER, parties == here ? a : s3.upload(a, "private/a.csv"), options);
      digests.add(
          Parties.end(parties.start(Side.FOLLOWER, b, options)).report().digest()
              + Parties.end(leader).report().digest());
    }
    assertThat(digests.get(1)).isEqualTo(digests.get(0));
    List<Path> state = s3.storage().list(there.out.resolve("leader/_tenon"));
    assertThat(state)
        .anyMatch(run -> s3.storage().exists(run.resolve("overlap.json")))
        .noneMatch(run -> s3.storage().exists(run.resolve("scratch/private/secret")));
  }
}
