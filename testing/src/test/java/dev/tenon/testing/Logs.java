package dev.tenon.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOConsumer;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.FloatList;
import org.tensorflow.proto.Int64List;

/** Writes input without Tenon's encoders, and reads output. */
public final class Logs {
  private Logs() {}

  public static Path write(Path file, byte[]... parts) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.write(file, concat(parts));
  }

  public static Path write(Path file, String text) throws IOException {
    return write(file, text.getBytes(UTF_8));
  }

  public static byte[] concat(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }

  /** A {@code tf.Example} of numbers, texts and byte arrays. */
  public static byte[] example(Map<String, ?> row) {
    Features.Builder features = Features.newBuilder();
    new TreeMap<>(row)
        .forEach(
            (name, value) ->
                features.putFeature(
                    name,
                    value instanceof Float real
                        ? Feature.newBuilder()
                            .setFloatList(FloatList.newBuilder().addValue(real))
                            .build()
                        : value instanceof Number number
                            ? Feature.newBuilder()
                                .setInt64List(Int64List.newBuilder().addValue(number.longValue()))
                                .build()
                            : Feature.newBuilder()
                                .setBytesList(
                                    BytesList.newBuilder()
                                        .addValue(
                                            value instanceof byte[] bytes
                                                ? ByteString.copyFrom(bytes)
                                                : ByteString.copyFromUtf8(value.toString())))
                                .build()));
    return Example.newBuilder().setFeatures(features).build().toByteArray();
  }

  public static Path writeExamples(Path file, List<? extends Map<String, ?>> rows)
      throws IOException {
    return write(file, rows.stream().map(row -> frame(example(row))).toArray(byte[][]::new));
  }

  /** A CSV of {@code example_id,event_time,n} whose keys are the multiples of a step. */
  public static Path writeLog(Path file, int rows, int step) throws IOException {
    StringBuilder text = new StringBuilder("example_id,event_time,n\n");
    for (long at = 0; at < rows; at++) {
      text.append("k" + at * step + "," + (1_700_000_000 + at) + "," + at + "\n");
    }
    return write(file, text.toString());
  }

  public static byte[] frame(byte[] payload) {
    ByteBuffer frame = ByteBuffer.allocate(payload.length + 16).order(ByteOrder.LITTLE_ENDIAN);
    frame.putLong(payload.length).putInt(maskedCrc(frame.array(), 8));
    return frame.put(payload).putInt(maskedCrc(payload, payload.length)).array();
  }

  private static int maskedCrc(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
  }

  /** A CSV of {@code example_id,event_time,text} whose keys and times count up from a number. */
  public static Path counting(Path file, int from, int rows, int width) throws IOException {
    return write(
        file,
        IntStream.range(from, from + rows)
            .mapToObj(at -> "k" + at + "," + (1000 + at) + "," + "x".repeat(width) + "\n")
            .collect(Collectors.joining("", "example_id,event_time,text\n", "")));
  }

  /** One column of all the blocks under a side's folder, in order. */
  public static List<String> column(Path side, String name) throws IOException {
    List<String> values = new ArrayList<>();
    read(side, List.of(name), rows -> values.add(rows.value(0).toString()));
    return values;
  }

  /** The rows of a file, or of all blocks under a folder. */
  public static List<JsonNode> rows(Path path) throws IOException {
    List<JsonNode> all = new ArrayList<>();
    read(path, List.of(), rows -> all.add(Json.parse(Values.json(rows.fields()), JsonNode.class)));
    return all;
  }

  private static void read(Path path, List<String> columns, IOConsumer<Rows> each)
      throws IOException {
    for (Path file : files(path)) {
      if (!path.relativize(file)
          .toString()
          .matches("_.*|example_dump/.*|.*\\.(json|meta)|.*/_SUCCESS.*")) {
        try (Rows rows =
            RowFiles.open(Storage.anywhere(), file, Reading.of(InputSpec.USUAL, columns))) {
          while (rows.next()) {
            each.accept(rows);
          }
        }
      }
    }
  }

  /** Every file under a folder, Tenon's own state aside. */
  public static List<Path> files(Path folder) {
    return Files.exists(folder)
        ? names(folder).stream()
            .map(folder::resolve)
            .filter(file -> !file.toString().contains("_tenon") && !file.endsWith("_SUCCESS"))
            .sorted()
            .toList()
        : List.of();
  }

  /** Of the reference data, without which the test is skipped. */
  public static Path shared(String path) {
    Path file = Path.of(System.getProperty("tenon.home"), "../shared/data", path).normalize();
    assumeTrue(Files.exists(file), "the reference data is absent");
    return file;
  }

  /** The names of the files under a folder, at any depth. */
  public static List<String> names(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString())
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void assertVerified(Path out) throws IOException {
    assertThat(Verification.of(Storage.anywhere(), List.of(out), List.of("example_id")).problems())
        .isEmpty();
  }

  /** Tenon's own state aside. */
  public static void assertSameBytes(Path actual, Path expected) {
    List<String> files =
        names(expected).stream().filter(name -> !name.startsWith("_tenon")).toList();
    assertThat(names(actual)).filteredOn(name -> !name.startsWith("_tenon")).isEqualTo(files);
    files.forEach(
        name -> assertThat(actual.resolve(name)).hasSameBinaryContentAs(expected.resolve(name)));
  }
}
