package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.Tenon;
import dev.tenon.worker.BlockServer;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tensorflow.proto.Example;

class FeedReadingTest {
  @TempDir Path dir;

  private Path join(Object... options) throws IOException {
    Path log =
        Logs.write(
            dir.resolve("a.csv"),
            IntStream.range(0, 100)
                .mapToObj(row -> "k" + row + ",\"two\nlines\"\n")
                .collect(Collectors.joining("", "example_id,note\n", "")));
    Cli.join(log, log, dir.resolve("out"), "--partitions", 2, "--block-rows", 10, List.of(options))
        .ok();
    return dir.resolve("out");
  }

  @ParameterizedTest
  @CsvSource({"csv,none", "csv,zlib", "tfrecord,none", "tfrecord,gzip"})
  void aJavaProgramReadsAFolderThatIsIndexedOnFirstUse(String format, String compression)
      throws IOException {
    Path out = join("--out-format", format, "--compression", compression);
    try (Tenon tenon = Tenon.inProcess()) {
      tenon.feeds().create(FeedSpec.of("f", out.toString()).with("epochs", 2).with("seed", 3));
      List<String> rows = new ArrayList<>();
      try (FeedReader reader =
          tenon.read("f", Feeds.Opening.of(null), FeedReader.Acknowledge.ON_NEXT)) {
        for (FeedReader.Delivered block : reader) {
          assertThat(block.records(1)).hasSize(block.block().rows());
          for (byte[] record : block.records()) {
            rows.add(
                format.equals("csv")
                    ? new String(record, UTF_8).replace(",\"two\nlines\"", "")
                    : Example.parseFrom(record)
                        .getFeatures()
                        .getFeatureOrThrow("example_id")
                        .getBytesList()
                        .getValue(0)
                        .toStringUtf8());
          }
        }
      }
      assertThat(rows)
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 200).mapToObj(row -> "k" + row % 100).toList());
      assertThat(tenon.feeds().show("f").state()).isEqualTo(FeedView.State.USED_UP);
    }
  }

  private static List<String> epochsOf(Tenon tenon, FeedSpec spec) {
    tenon.feeds().create(spec);
    List<String> rows = new ArrayList<>();
    try (FeedReader reader =
        tenon.read(spec.name(), Feeds.Opening.of(null), FeedReader.Acknowledge.ON_NEXT)) {
      for (FeedReader.Delivered block : reader) {
        assertThat(block.records(1)).containsExactlyElementsOf(block.records(0));
        block.records().forEach(row -> rows.add(new String(row, UTF_8)));
      }
    }
    return rows;
  }

  @Test
  void aSeedShufflesTheRowsOfBothSidesAlikeAndAnewInEachEpoch() throws IOException {
    Path log = Logs.writeLog(dir.resolve("a.csv"), 200, 1);
    Cli.join(log, log, dir.resolve("out"), "--out-format", "parquet").ok();
    FeedSpec spec = FeedSpec.of("plain", dir.resolve("out").toString()).with("epochs", 2);
    try (Tenon tenon = Tenon.inProcess()) {
      List<String> plain = epochsOf(tenon, spec);
      spec = spec.with("seed", 7);
      List<String> shuffled = epochsOf(tenon, spec.with("name", "one"));
      for (List<String> epoch : List.of(shuffled.subList(0, 200), shuffled.subList(200, 400))) {
        assertThat(epoch)
            .containsExactlyInAnyOrderElementsOf(plain.subList(0, 200))
            .isNotEqualTo(plain.subList(0, 200));
      }
      assertThat(shuffled.subList(0, 200)).isNotEqualTo(shuffled.subList(200, 400));
      assertThat(epochsOf(tenon, spec.with("name", "again"))).isEqualTo(shuffled);
      assertThat(epochsOf(tenon, spec.with("name", "kept").with("keepRowOrder", true)))
          .isEqualTo(plain);
    }
  }

  @Test
  void whatIsNotCommittedComesAgainAndAChangedFileIsRefused() throws IOException {
    Path out = join();
    try (Tenon tenon = Tenon.inProcess()) {
      tenon.feeds().create(FeedSpec.of("f", out.resolve("leader").toString()));
      Feeds.Leased second;
      try (FeedReader reader =
          tenon.read("f", Feeds.Opening.of(null), FeedReader.Acknowledge.ON_COMMIT)) {
        Iterator<FeedReader.Delivered> blocks = reader.iterator();
        blocks.next();
        assertThat(blocks.hasNext()).isTrue();
        reader.commit();
        second = blocks.next().block();
        blocks.next();
      }
      try (FeedReader reader =
          tenon.read("f", Feeds.Opening.of(null), FeedReader.Acknowledge.ON_COMMIT)) {
        assertThat(reader.iterator().next().block()).isEqualTo(second);
      }
      Files.writeString(Path.of(second.files().get(0).path()), "changed");
      try (FeedReader reader =
          tenon.read("f", Feeds.Opening.of(null), FeedReader.Acknowledge.ON_COMMIT)) {
        assertThatThrownBy(reader.iterator().next()::records).hasMessageContaining("reindex");
      }
    }
  }

  @Test
  void theCommandIndexesFedlearnersBlocksAndSaysWhatIsNoDataset() throws IOException {
    Path blocks = Logs.shared("fedlearner/stream_gzip/out/follower");
    try (LocalCluster cluster = new LocalCluster(dir.getRoot(), 64 << 20)) {
      assertThat(Cli.tenon("feed", "create", "f", "--dataset", blocks, cluster.server()).ok().out())
          .contains("is open", "316 rows in 4 blocks");
      Path saved =
          Logs.write(
              dir.resolve("position.json"),
              Cli.tenon("feed", "save", "f", cluster.server()).ok().out());
      assertThat(Cli.tenon("feed", "restore", "f", saved, cluster.server()).ok().out())
          .contains("is open");
      Cli.tenon("feed", "create", "g", "--dataset", dir, cluster.server())
          .refused("no data_block or partition folders");
    }
  }

  @Test
  void aWorkerServesRangesOfBlocksInsideItsRootsToTheAdmin() throws Exception {
    Path out = join();
    Path file = Logs.files(out.resolve("leader")).get(0);
    Path outside = Logs.files(out.resolve("follower")).get(0);
    Path link =
        Files.createSymbolicLink(out.resolve("leader").resolve(file.getFileName()), outside);
    String text = Files.readString(file);
    try (BlockServer server =
        new BlockServer(
            Endpoint.loopback(0, new Tokens("admin", "look"), List.of(out.resolve("leader"))))) {
      assertThat(get(server, file, "admin", "all")).isEqualTo("200 " + text);
      assertThat(get(server, file, "look", "all")).startsWith("403");
      assertThat(get(server, file, "admin", "bytes=3-7")).isEqualTo("206 " + text.substring(3, 8));
      assertThat(get(server, file, "admin", "bytes=-4"))
          .isEqualTo("206 " + text.substring(text.length() - 4));
      assertThat(get(server, file, "admin", "bytes=99999-")).isEqualTo("416 ");
      assertThat(get(server, file, "guess", "all")).startsWith("401");
      for (Path refused :
          List.of(
              outside,
              link,
              out.resolve("leader/missing/..").resolve(link.getFileName()),
              out.resolve("leader/..").resolve(out.relativize(outside)),
              Logs.write(out.resolve("leader/secret.txt"), "x"))) {
        assertThat(get(server, refused, "admin", "all")).startsWith("403");
      }
    }
  }

  private static String get(BlockServer server, Path file, String token, String range)
      throws Exception {
    HttpResponse<String> answer =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        URI.create(
                            server.url()
                                + "/blocks?path="
                                + URLEncoder.encode(file.toString(), UTF_8)))
                    .header("Authorization", "Bearer " + token)
                    .header("Range", range)
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    return answer.statusCode() + " " + answer.body();
  }
}
