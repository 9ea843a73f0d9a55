package dev.tenon.tracker.service;

/** Where each thing is stored. Numbers are padded, so that byte order is their order. */
final class Key {
  static final String ADMISSIONS = "admissions";
  static final String MODES = "modes";
  static final String JOBS = "job/";

  private Key() {}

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

  static String tasks(long job, int step, int planToken, int page) {
    return ownedBy(job) + "tasks/" + step + "/" + planToken + "/" + page;
  }

  static String blocks(long job) {
    return ownedBy(job) + "blocks/";
  }

  static String blocks(long job, int partition, int page) {
    return blocks(job) + padded(partition, 10) + "/" + padded(page, 10);
  }

  /**
   * An event's count is its entry's version. A name with a slash stands for an entry of the
   * tracker's own.
   */
  static String event(String name) {
    return name.contains("/") ? name : "event/" + name;
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
