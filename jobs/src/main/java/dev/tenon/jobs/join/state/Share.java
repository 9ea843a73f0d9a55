package dev.tenon.jobs.join.state;

/**
 * The rows of a published file that one partition takes.
 *
 * @param partitions over how many the file is split by key; 1 if all of it is this partition's
 * @param lateBefore rows older than this are counted as late
 */
public record Share(int partition, int partitions, long lateBefore) {
  public static final Share ALL = new Share(0, 1, Long.MIN_VALUE);
}
