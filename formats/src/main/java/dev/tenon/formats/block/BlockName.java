package dev.tenon.formats.block;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of a block's files, and of the folders above them. */
public record BlockName(String dataset, int partition, int number) {

  private static final Pattern PARTITION = Pattern.compile("partition_(\\d{4})");
  private static final Pattern FILE =
      Pattern.compile(
          "(.+)\\.partition_(\\d{4})\\.(\\d{8})\\.(meta|-?\\d+--?\\d+\\.(?:data|parquet))");

  public static String partitionFolder(int partition) {
    return "partition_" + padded(partition, 4);
  }

  /** The number in a partition folder's name, or -1 for any other name. */
  public static int partitionOf(String folder) {
    Matcher form = PARTITION.matcher(folder);
    return form.matches() ? Integer.parseInt(form.group(1)) : -1;
  }

  /** The block that a data or meta file belongs to. */
  public static Optional<BlockName> of(String file) {
    Matcher form = FILE.matcher(file);
    return form.matches()
        ? Optional.of(
            new BlockName(
                form.group(1), Integer.parseInt(form.group(2)), Integer.parseInt(form.group(3))))
        : Optional.empty();
  }

  public static boolean isMeta(String file) {
    return file.endsWith(".meta") && of(file).isPresent();
  }

  public String meta() {
    return stem() + ".meta";
  }

  /** The data file's name without its ending. */
  public String id(long startTime, long endTime) {
    return stem() + "." + startTime + "-" + endTime;
  }

  private String stem() {
    return dataset + "." + partitionFolder(partition) + "." + padded(number, 8);
  }

  private static String padded(int number, int width) {
    String digits = Integer.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
