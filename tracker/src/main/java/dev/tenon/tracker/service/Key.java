package dev.tenon.tracker.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.dataset.Dataset;
import dev.tenon.tracker.state.Job;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where each thing is stored. Numbers are padded, so that byte order is their order. */
final class Key {
  static final String ADMISSIONS = "admissions";
  static final String MODES = "modes";
  static final String LOST_WORKERS = "lost-workers";
  static final String CATALOGUED = "catalogued";
  static final String JOBS = "job/";
  static final String DATASETS = "dataset/";

  private static final Pattern OWNED_EVENT = Pattern.compile("job:([0-9]{1,12}):(.*)");

  private Key() {}

  static String obstacle(long job) {
    return ownedBy(job) + "obstacle";
  }

  /** What a job's entry held when it could not be read. */
  static String unreadable(long job) {
    return ownedBy(job) + "unreadable";
  }

  /** Where a job's result lies. */
  static String output(long job) {
    return ownedBy(job) + "output";
  }

  /** The prefix of one key for each job whose result lies at a path. */
  static String claims(String path) {
    return "claims/" + UUID.nameUUIDFromBytes(path.getBytes(UTF_8)) + "/";
  }

  static String job(long id) {
    return JOBS + padded(id, 12);
  }

  static String request(String key) {
    return "request/" + key;
  }

  /** The prefix of everything that goes when a job expires. */
  static String ownedBy(long job) {
    return "of/" + padded(job, 12) + "/";
  }

  /** The prefix of the tasks and the shared state of a job's current plan. */
  static String ofPlan(Job job) {
    return ownedBy(job.id()) + (job.plan() == 0 ? "" : "plan-" + job.plan() + "/");
  }

  static String progress(Job job) {
    return ofPlan(job) + "progress/";
  }

  static String tasks(Job job, int step, int planToken, int page) {
    return ofPlan(job) + "tasks/" + step + "/" + planToken + "/" + page;
  }

  static String blocks(long job) {
    return ownedBy(job) + "blocks/";
  }

  static String blocks(long job, int partition, int page) {
    return blocks(job, partition) + padded(page, 10);
  }

  static String blocks(long job, int partition) {
    return blocks(job) + padded(partition, 10) + "/";
  }

  /**
   * An event's count is its entry's version. A name with a slash stands for an entry of the
   * tracker's own.
   */
  static String event(String name) {
    Matcher owned = OWNED_EVENT.matcher(name);
    if (owned.matches()) {
      return ownedBy(Long.parseLong(owned.group(1))) + "event/" + owned.group(2);
    }
    return name.contains("/") ? name : "event/" + name;
  }

  static String extents(long job) {
    return ownedBy(job) + "extents/";
  }

  static String dataset(long job) {
    return DATASETS + padded(job, 12);
  }

  static String datasetPath(String path) {
    return "dataset-at/" + UUID.nameUUIDFromBytes(path.getBytes(UTF_8));
  }

  /**
   * A dataset is found by its own folder, and by each side's with or without its folder of
   * partitions.
   */
  static Set<String> datasetPaths(Dataset dataset) {
    return Stream.concat(
            Stream.of(dataset.path()),
            dataset.folders().stream()
                .flatMap(
                    folder ->
                        Stream.of(
                            folder,
                            folder
                                .replaceFirst("/data_block$", "")
                                .replaceFirst("/_(leader|follower|merged)_blocks$", "/$1"))))
        .map(Key::datasetPath)
        .collect(Collectors.toSet());
  }

  static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
