package dev.tenon.api;

import java.util.List;

/**
 * One committed block in a job's index.
 *
 * @param id the name of its data files, without {@code .data} or {@code .parquet}
 * @param files one data file per side, leader first, or the one merged file
 */
public record Block(
    int partition,
    int number,
    String id,
    int rows,
    long startTime,
    long endTime,
    List<Data> files) {
  /** A data file's length and CRC-32. */
  public record Data(long length, long crc32) {}
}
