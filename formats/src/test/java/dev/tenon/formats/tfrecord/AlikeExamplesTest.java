package dev.tenon.formats.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.tenon.formats.Readings;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;

class AlikeExamplesTest {
  private static final int RECORDS = 2 * AlikeExamples.ROWS + 22;

  /** The features of a file, of which the first is a text and the second a single integer. */
  private record Layout(List<String> names, List<Integer> order) {
    static Layout of(Random random) {
      List<String> names =
          IntStream.range(0, 5)
              .mapToObj(
                  at ->
                      "abcde".substring(at, at + 1).repeat(random.nextInt(30) + (at == 4 ? 0 : 1)))
              .toList();
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3, 4));
      Collections.shuffle(order, random);
      return new Layout(names, order);
    }

    /** One name is wanted twice, and one is in no record. */
    List<String> wanted() {
      return List.of(names.get(0), names.get(1), names.get(0), "absent");
    }

    byte[] record(Random random) {
      Features.Builder features = Features.newBuilder();
      order.forEach(at -> features.putFeature(names.get(at), feature(at, random)));
      return Example.newBuilder().setFeatures(features).build().toByteArray();
    }
  }

  @Test
  void aRunHoldsAllRecordsWithTheValuesThatTheProtoClassesFind() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Layout layout = Layout.of(random);
      List<byte[]> records = records(layout, random);

      assertThat(checkRun(layout, records, seed)).as("seed %d", seed).isEqualTo(RECORDS);
    }
  }

  @Test
  void aRecordWithAChangedByteEndsTheRunOrHasItsOwnValues() throws IOException {
    int ended = 0;
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      Layout layout = Layout.of(random);
      List<byte[]> records = records(layout, random).subList(0, seed % 20 == 0 ? RECORDS : 5);
      int odd = random.nextInt(records.size());
      byte[] changed = records.get(odd);
      changed[random.nextInt(changed.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));

      int taken = checkRun(layout, records, seed);

      assertThat(taken).as("seed %d", seed).isIn(odd, records.size());
      ended += taken == odd ? 1 : 0;
    }
    assertThat(ended).isBetween(300, 2700);
  }

  @Test
  void recordsWithTheirFeaturesInAnotherOrderStayInTheRun() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Layout layout = Layout.of(random);
      List<byte[]> records = records(layout, random);
      List<Integer> order = Layout.of(random).order().subList(0, 1 + random.nextInt(5));
      records.set(random.nextInt(RECORDS), new Layout(layout.names(), order).record(random));

      assertThat(checkRun(layout, records, seed)).as("seed %d", seed).isEqualTo(RECORDS);
    }
  }

  private static List<byte[]> records(Layout layout, Random random) {
    return new ArrayList<>(
        IntStream.range(0, RECORDS).mapToObj(at -> layout.record(random)).toList());
  }

  /** Holds each record of the first run against protobuf's parser, and returns how many it has. */
  private static int checkRun(Layout layout, List<byte[]> records, int seed) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    records.forEach(record -> file.writeBytes(TfRecord.frame(record).copy()));
    Window window = new Window(new ByteArrayInputStream(file.toByteArray()), 1 << 17);
    try (Rows rows = new ExampleRows(Readings.opening(window, "t", layout.wanted()))) {
      PlainRun run = rows.peek(RECORDS);
      int size = run == null ? 0 : run.size;
      for (int row = 0; row < size; row++) {
        Map<String, Feature> features =
            Example.parseFrom(records.get(row)).getFeatures().getFeatureMap();
        for (int column = 0; column < layout.wanted().size(); column++) {
          assertThat(run.value(column, row, new Slice(), new Bytes()).copy())
              .as("seed %d, row %d", seed, row)
              .isEqualTo(text(features.get(layout.wanted().get(column))));
        }
      }
      return size;
    }
  }

  private static byte[] text(Feature feature) {
    if (feature == null) {
      return new byte[0];
    }
    assertThat(feature.getBytesList().getValueCount() + feature.getInt64List().getValueCount())
        .isOne();
    return feature.hasBytesList()
        ? feature.getBytesList().getValue(0).toByteArray()
        : Long.toString(feature.getInt64List().getValue(0)).getBytes(UTF_8);
  }

  private static Feature feature(int kind, Random random) {
    Feature.Builder feature = Feature.newBuilder();
    switch (kind) {
      case 1 -> feature.getInt64ListBuilder().addValue(integer(random));
      case 2 -> {
        for (int left = 1 + random.nextInt(6); left > 0; left--) {
          feature.getInt64ListBuilder().addValue(integer(random));
        }
      }
      case 3 -> feature.getFloatListBuilder().addValue(random.nextFloat());
      default -> {
        byte[] text = new byte[1 + random.nextInt(40)];
        random.nextBytes(text);
        feature.getBytesListBuilder().addValue(ByteString.copyFrom(text));
      }
    }
    return feature.build();
  }

  /** Its encoding has from one to ten bytes. */
  private static long integer(Random random) {
    return random.nextLong() >>> random.nextInt(Long.SIZE);
  }
}
