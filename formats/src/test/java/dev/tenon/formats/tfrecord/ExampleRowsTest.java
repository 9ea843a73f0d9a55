package dev.tenon.formats.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.formats.Readings;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.Int64List;
import org.tensorflow.proto.SequenceExample;

class ExampleRowsTest {
  private static final List<String> NAMES = List.of("id", "id2", "", "é", "n".repeat(200));

  @TempDir Path folder;

  @Test
  void findsTheValuesThatTheProtoClassesFind() throws IOException {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      // Examples written one after another merge, and the later feature of a name wins.
      byte[] payload =
          example(random)
              .toByteString()
              .concat(random.nextInt(4) == 0 ? example(random).toByteString() : ByteString.EMPTY)
              .toByteArray();
      Map<String, Feature> expected =
          Example.parser().parseFrom(payload).getFeatures().getFeatureMap();
      try (Rows rows = rows(TfRecord.frame(payload).copy())) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.flaw()).isNull();
        assertThat(rows.names()).containsExactlyInAnyOrderElementsOf(expected.keySet());
        for (int at = 0; at < NAMES.size(); at++) {
          assertThat(rows.value(at) == null ? null : rows.value(at).copy())
              .as("seed %d", seed)
              .isEqualTo(text(expected.getOrDefault(NAMES.get(at), Feature.getDefaultInstance())));
        }
      }
    }
  }

  @Test
  void renamingKeepsEveryValue(@TempDir Path dir) throws IOException {
    Shape shape =
        new Shape(
            Format.TFRECORD,
            NAMES.stream().map(name -> new Column(name, Column.Type.NONE)).toList());
    Composer composer =
        new Composer(
            TfRecordFormat.INSTANCE,
            Projection.of(TfRecordFormat.INSTANCE, shape, Readings.of(List.of()))
                .without(List.of("id"))
                .map(pick -> pick.as(pick.target().named("f_" + pick.source()))),
            null,
            null,
            null);
    for (int seed = 0; seed < 500; seed++) {
      Example example = example(new Random(seed));
      TextsBuilder frame = new TextsBuilder();
      frame.add(TfRecord.frame(example.toByteArray()));
      Path out = dir.resolve(seed + ".tfrecord");
      try (DataFile file = new DataFile(Storage.anywhere())) {
        file.open(out, new DataFile.Form(TfRecordFormat.INSTANCE, List.of(), Compression.NONE));
        file.write(
            composer.compose(
                new Composer.Given(
                    InputRows.of(Batch.of(frame.finish())), null, new int[1], record -> ""),
                0,
                1),
            0,
            1);
        file.finish();
      }
      Map<String, Feature> expected =
          example.getFeatures().getFeatureMap().entrySet().stream()
              .filter(entry -> !entry.getKey().equals("id"))
              .collect(Collectors.toMap(entry -> "f_" + entry.getKey(), Map.Entry::getValue));
      assertThat(
              Example.parser()
                  .parseFrom(TfRecord.unframe(Files.readAllBytes(out)))
                  .getFeatures()
                  .getFeatureMap())
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  @Test
  void everyFlippedBitAndEveryCutIsNoticed() throws IOException {
    byte[] frame = TfRecord.frame(example(new Random(3)).toByteArray()).copy();
    for (int at = 0; at < frame.length; at++) {
      byte[] flipped = frame.clone();
      flipped[at] ^= (byte) (1 << at % 8);
      if (at < TfRecord.HEADER) {
        assertThatThrownBy(() -> rows(flipped).next())
            .hasMessageContaining("record 1 at offset 0 has a length with a bad checksum");
      } else {
        Rows rows = rows(flipped);
        assertThat(rows.next()).isTrue();
        assertThat(rows.flaw()).isEqualTo("has a bad checksum");
      }
      byte[] cut = Arrays.copyOf(frame, Math.max(1, at));
      assertThatThrownBy(() -> rows(cut).next()).hasMessageContaining("is cut off");
    }
  }

  @Test
  void aRunTakesAnIntegerOfTenBytesAndNoLongerOneWhereverItLies() throws IOException {
    for (int before = 0; before < 20; before++) {
      for (int length : new int[] {10, 11}) {
        String integers = "01".repeat(before) + "ff".repeat(length - 1) + "01";
        String entry = field("0a", "78") + field("12", field("1a", field("0a", integers)));
        byte[] file =
            TfRecord.frame(HexFormat.of().parseHex(field("0a", field("0a", entry)))).copy();
        Rows rows =
            new ExampleRows(
                Readings.opening(new Window(new ByteArrayInputStream(file), 1024), "t", NAMES));
        assertThat(rows.peek(1) != null)
            .as("%d bytes after %d", length, before)
            .isEqualTo(length == 10);
      }
    }
  }

  private static String field(String tag, String content) {
    return tag + HexFormat.of().toHexDigits((byte) (content.length() / 2)) + content;
  }

  @Test
  void anIntegerNeedNotBePacked() throws IOException {
    Rows rows =
        rows(TfRecord.frame(HexFormat.of().parseHex("0a0c0a0a12041a02082a0a026964")).copy());
    assertThat(rows.next()).isTrue();
    assertThat(rows.integer(0)).isEqualTo(42);
  }

  @Test
  void noiseIsAFlawWhereverTensorFlowCannotParseIt() throws IOException {
    int flawed = 0;
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      byte[] payload = example(random).toByteArray();
      payload[random.nextInt(payload.length)] = (byte) random.nextInt();
      Rows rows = rows(TfRecord.frame(payload).copy());
      assertThat(rows.next()).isTrue();
      flawed += rows.flaw() == null ? 0 : 1;
      if (catchThrowable(() -> SequenceExample.parseFrom(payload)) != null) {
        assertThat(rows.flaw()).as("seed %d", seed).isNotNull();
      }
    }
    assertThat(flawed).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {0x8b1f, 0x9c78})
  void aLengthThatLooksLikeCompressionIsStillARecord(int length) throws IOException {
    Path file = Files.write(folder.resolve("t"), TfRecord.frame(new byte[length]).copy());
    try (Rows rows = RowFiles.open(Storage.anywhere(), file, Readings.of(List.of()))) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.row().length).isEqualTo(length + 16);
    }
  }

  private static Rows rows(byte[] file) throws IOException {
    return new ExampleRows(
        Readings.opening(new Window(new ByteArrayInputStream(file), 16), "t", NAMES));
  }

  private static byte[] text(Feature feature) {
    int count =
        feature.getBytesList().getValueCount()
            + feature.getInt64List().getValueCount()
            + feature.getFloatList().getValueCount();
    if (count == 0) {
      return new byte[0];
    }
    if (count > 1 || feature.hasFloatList()) {
      return null;
    }
    return feature.hasBytesList()
        ? feature.getBytesList().getValue(0).toByteArray()
        : Long.toString(feature.getInt64List().getValue(0)).getBytes(UTF_8);
  }

  private static Example example(Random random) {
    Features.Builder features = Features.newBuilder();
    for (int at = random.nextInt(6); at > 0; at--) {
      Feature.Builder feature = Feature.newBuilder();
      int count = random.nextInt(3);
      switch (random.nextInt(4)) {
        case 0 ->
            feature
                .getInt64ListBuilder()
                .addAllValue(
                    random
                        .longs(count)
                        .map(value -> value % 9 == 0 ? Long.MIN_VALUE : value >> random.nextInt(64))
                        .boxed()
                        .toList());
        case 1 ->
            feature
                .getFloatListBuilder()
                .addAllValue(Stream.generate(random::nextFloat).limit(count).toList());
        case 2 ->
            feature
                .getBytesListBuilder()
                .addAllValue(
                    Stream.generate(
                            () -> {
                              byte[] bytes = new byte[random.nextInt(200)];
                              random.nextBytes(bytes);
                              return ByteString.copyFrom(bytes);
                            })
                        .limit(count)
                        .toList());
        default -> {}
      }
      features.putFeature(NAMES.get(random.nextInt(NAMES.size())), feature.build());
    }
    UnknownFieldSet unknown =
        UnknownFieldSet.newBuilder()
            .addField(
                77,
                UnknownFieldSet.Field.newBuilder()
                    .addVarint(300)
                    .addFixed32(1)
                    .addFixed64(2)
                    .build())
            .build();
    return Example.newBuilder()
        .setFeatures(features)
        .setUnknownFields(random.nextBoolean() ? unknown : UnknownFieldSet.getDefaultInstance())
        .build();
  }

  @Test
  void aNameIsToldFromOneThatDiffersInAnySingleByte() throws IOException {
    for (int length = 1; length <= 26; length++) {
      String name = "k".repeat(length);
      Features.Builder features =
          Features.newBuilder()
              .putFeature(
                  name,
                  Feature.newBuilder().setInt64List(Int64List.newBuilder().addValue(7)).build());
      for (int at = 0; at <= length; at++) {
        features.putFeature(
            new StringBuilder(name).replace(at, at + 1, "x").toString(),
            Feature.newBuilder().setInt64List(Int64List.newBuilder().addValue(8)).build());
      }
      Path file =
          Files.write(
              folder.resolve("names"),
              TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray())
                  .copy());

      try (Rows rows = RowFiles.open(Storage.anywhere(), file, Readings.of(List.of(name)))) {
        assertThat(rows.peek(1).integers[0][0]).as(name).isEqualTo(7);
      }
    }
  }
}
