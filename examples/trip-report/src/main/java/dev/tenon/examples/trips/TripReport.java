package dev.tenon.examples.trips;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The job's result.
 *
 * @param drivers most miles first, and then by name
 * @param firstBadLines up to {@link #NAMED_LINES} of them, in order
 */
public record TripReport(List<Driver> drivers, long badLines, List<BadLine> firstBadLines) {
  public static final int NAMED_LINES = 20;

  /**
   * One driver's totals.
   *
   * @param mph total miles over total time, to one decimal; null with no trip that counts
   */
  public record Driver(String name, BigDecimal miles, @Nullable BigDecimal mph) {}

  /** A line that was not used, by its number from 1. */
  public record BadLine(long line, String problem) {}
}
