package dev.tenon.tracker.ledger;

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
public final class Key {
  public static final String ADMISSIONS = "admissions";
  public static final String MODES = "modes";
  public static final String LOST_WORKERS = "lost-workers";
  public static final String CATALOGUED = "catalogued";
  public static final String JOBS = "job/";
  public static final String FEEDS = "feed/";

  /** Sets the heartbeats of readers apart from the workers'. */
  public static final String READER_HEARTBEATS = "reader/";

  public static final String DATASETS = "dataset/";

  private static final Pattern OWNED_EVENT = Pattern.compile("job:([0-9]{1,12}):(.*)");

  private Key() {}

  public static String obstacle(long job) {
    return ownedBy(job) + "obstacle";
  }

  /** What a job's entry held when it could not be read. */
  public static String unreadable(long job) {
    return ownedBy(job) + "unreadable";
  }

  /** Where a job's result lies. */
  public static String output(long job) {
    return ownedBy(job) + "output";
  }

  /** The prefix of one key for each job whose result lies at a path. */
  public static String claims(String path) {
    return "claims/" + UUID.nameUUIDFromBytes(path.getBytes(UTF_8)) + "/";
  }

  public static String job(long id) {
    return JOBS + padded(id, 12);
  }

  public static String request(String key) {
    return "request/" + key;
  }

  /** The prefix of everything that goes when a job expires. */
  public static String ownedBy(long job) {
    return "of/" + padded(job, 12) + "/";
  }

  /** The prefix of the tasks and the shared state of a job's current plan. */
  public static String ofPlan(Job job) {
    return ownedBy(job.id()) + (job.plan() == 0 ? "" : "plan-" + job.plan() + "/");
  }

  public static String progress(Job job) {
    return ofPlan(job) + "progress/";
  }

  public static String tasks(Job job, int step, int planToken, int page) {
    return ofPlan(job) + "tasks/" + step + "/" + planToken + "/" + page;
  }

  public static String blocks(long job) {
    return ownedBy(job) + "blocks/";
  }

  public static String blocks(long job, int partition, int page) {
    return blocks(job, partition) + padded(page, 10);
  }

  public static String blocks(long job, int partition) {
    return blocks(job) + padded(partition, 10) + "/";
  }

  /**
   * An event's count is its entry's version. A name with a slash stands for an entry of the
   * tracker's own.
   */
  public static String event(String name) {
    Matcher owned = OWNED_EVENT.matcher(name);
    if (owned.matches()) {
      return ownedBy(Long.parseLong(owned.group(1))) + "event/" + owned.group(2);
    }
    return name.contains("/") ? name : "event/" + name;
  }

  public static String extents(long job) {
    return ownedBy(job) + "extents/";
  }

  public static String dataset(long job) {
    return DATASETS + padded(job, 12);
  }

  public static String datasetPath(String path) {
    return "dataset-at/" + UUID.nameUUIDFromBytes(path.getBytes(UTF_8));
  }

  /**
   * A dataset is found by its own folder, and by each side's with or without its folder of
   * partitions.
   */
  public static Set<String> datasetPaths(Dataset dataset) {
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

  public static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
