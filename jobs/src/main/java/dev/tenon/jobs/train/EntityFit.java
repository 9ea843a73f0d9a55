package dev.tenon.jobs.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.train.TrainReport;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.storage.bytes.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The two stages of per-entity models: rows are scored by the global model and sorted into buckets
 * by entity, and each bucket's entities are fitted.
 */
record EntityFit(Setup setup, Work work) {
  private static final long BUCKET_BYTES = 64 << 20;
  private static final int LEAST_BUCKETS = 4;

  /**
   * One share's rows of one bucket. Names stand apart from the matrix, in which place 0 is the
   * intercept.
   */
  private record Names(List<String> features, List<String> entities, List<Integer> entityOfRow) {}

  record Fitted(long fitted, long kept) {}

  private static final class Numbering {
    final Map<String, Integer> numbers = new LinkedHashMap<>();

    int of(String name) {
      return numbers.computeIfAbsent(name, unseen -> numbers.size());
    }

    List<String> names() {
      return List.copyOf(numbers.keySet());
    }
  }

  private static final class Group {
    final Matrix matrix = new Matrix();
    final Numbering features = new Numbering();
    final Numbering entities = new Numbering();
    final List<Integer> entityOfRow = new ArrayList<>();

    Group() {
      features.of("");
    }
  }

  int buckets() {
    return (int) Math.max(LEAST_BUCKETS, setup.bytes() / BUCKET_BYTES);
  }

  String fileOf(int bucket) {
    return String.format(Locale.ROOT, "entities/%s-%05d.jsonl", work.run(), bucket);
  }

  private int bucketOf(String entity) {
    return CityHash32.partition(Bytes.of(entity), buckets());
  }

  void sort(TaskContext context, Design design, Model global, int share) throws IOException {
    Encoder encoder = new Encoder(global);
    Predicate<Row> heldOut = setup.heldOut(design.heldOutFrom());
    ToDoubleFunction<Row> weigher = setup.weigher();
    List<Group> groups = Stream.generate(Group::new).limit(buckets()).toList();
    new ShareReader(context, work, share, List.of())
        .eachRow(
            row -> {
              String entity = row.text(requireNonNull(setup.spec().perEntity()));
              Group group = groups.get(bucketOf(entity));
              group.entityOfRow.add(group.entities.of(entity));
              group.matrix.add(0, 1);
              EntityModel.features(
                  row,
                  design.entityFeatures(),
                  (name, value) -> group.matrix.add(group.features.of(name), value));
              group.matrix.endRow(
                  setup.label(row),
                  heldOut.test(row),
                  weigher.applyAsDouble(row),
                  encoder.margin(row));
            });
    for (int bucket = 0; bucket < groups.size(); bucket++) {
      Group group = groups.get(bucket);
      work.put(
          "bucket-" + bucket + "/" + share,
          new Names(group.features.names(), group.entities.names(), group.entityOfRow));
      work.putBytes("bucket-" + bucket + "/" + share, group.matrix.toBytes());
    }
  }

  Fitted fit(TaskContext context, int bucket) throws IOException {
    SortedMap<String, EntityModel> models = earlier(bucket);
    Scores training = new Scores();
    Scores holdout = new Scores();
    Map<String, Group> entities = gather(bucket);
    long fitted = 0;
    long rows = 0;
    for (Map.Entry<String, Group> entity : entities.entrySet()) {
      Matrix matrix = entity.getValue().matrix;
      List<String> names = entity.getValue().features.names();
      EntityModel before =
          models.getOrDefault(
              entity.getKey(), new EntityModel(entity.getKey(), 0, new TreeMap<>()));
      double[] theta =
          names.stream()
              .mapToDouble(
                  name ->
                      name.isEmpty()
                          ? before.intercept()
                          : before.weights().getOrDefault(name, 0.0))
              .toArray();
      // A row with no entity has the global score alone.
      if (!entity.getKey().isEmpty() && matrix.trainingRows().length > 0) {
        theta = new Newton(matrix, theta.length, setup.spec().entityL2()).solve(theta);
        SortedMap<String, Double> weights = new TreeMap<>();
        for (int row : matrix.trainingRows()) {
          for (int at = matrix.starts[row] + 1; at < matrix.starts[row + 1]; at++) {
            weights.putIfAbsent(names.get(matrix.places[at]), theta[matrix.places[at]]);
          }
        }
        models.put(entity.getKey(), new EntityModel(entity.getKey(), theta[0], weights));
        fitted++;
      }
      matrix.score(theta, training, holdout);
      rows += matrix.rows;
      context.progress((double) fitted / entities.size(), rows);
    }
    ByteArrayOutputStream scores = new ByteArrayOutputStream();
    training.write(new DataOutputStream(scores));
    holdout.write(new DataOutputStream(scores));
    work.putBytes("scores-" + bucket, scores.toByteArray());
    work.putBytes(
        fileOf(bucket),
        models.values().stream()
            .map(model -> Json.of(model) + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8));
    return new Fitted(fitted, models.size() - fitted);
  }

  private SortedMap<String, EntityModel> earlier(int bucket) throws IOException {
    SortedMap<String, EntityModel> models = new TreeMap<>();
    if (setup.spec().init() != null) {
      Path file = Model.fileAt(work.storage(), setup.spec().init());
      EntityModel.each(
          work.storage(),
          file,
          Model.read(work.storage(), file),
          model -> {
            if (bucketOf(model.entity()) == bucket) {
              models.put(model.entity(), model);
            }
          });
    }
    return models;
  }

  /** Each entity's rows, over its own features only. */
  private Map<String, Group> gather(int bucket) throws IOException {
    Map<String, Group> entities = new TreeMap<>();
    for (int share = 0; share < setup.shares(); share++) {
      Names names = work.get("bucket-" + bucket + "/" + share, Names.class);
      Matrix from = Matrix.of(work.scratch().bytes("bucket-" + bucket + "/" + share));
      List<Group> groups =
          names.entities().stream()
              .map(entity -> entities.computeIfAbsent(entity, unseen -> new Group()))
              .toList();
      for (int row = 0; row < from.rows; row++) {
        Group group = groups.get(names.entityOfRow().get(row));
        for (int at = from.starts[row]; at < from.starts[row + 1]; at++) {
          group.matrix.add(
              group.features.of(names.features().get(from.places[at])), from.values[at]);
        }
        group.matrix.endRow(
            from.positive(row), from.heldOut(row), from.weights[row], from.offsets[row]);
      }
    }
    return entities;
  }

  TrainReport.Entities sumUp(List<Json> results) throws IOException {
    Scores training = new Scores();
    Scores holdout = new Scores();
    for (int bucket = 0; bucket < buckets(); bucket++) {
      ByteBuffer scores = ByteBuffer.wrap(work.scratch().bytes("scores-" + bucket));
      training.add(scores);
      holdout.add(scores);
    }
    List<Fitted> counts = results.stream().map(result -> result.as(Fitted.class)).toList();
    return new TrainReport.Entities(
        counts.stream().mapToLong(Fitted::fitted).sum(),
        counts.stream().mapToLong(Fitted::kept).sum(),
        requireNonNull(training.quality()),
        holdout.quality());
  }
}
