package dev.tenon.engine.scan;

/**
 * How a scan's rows are laid out for the partitions that take them.
 *
 * @param parts how many partitions its keys are spread over, by CityHash32
 * @param shuffleFiles 0 to leave rows where they lie, so that partitions pick them from there.
 *     Otherwise every row is copied, by partition, into one of so many files. Each serves a run of
 *     partitions, and can go when those have ended.
 * @param byKey false to copy all rows into one part, which one task then takes whole
 */
public record Spread(int parts, int shuffleFiles, boolean byKey) {
  public Spread(int parts, int shuffleFiles) {
    this(parts, shuffleFiles, true);
  }

  int rowParts() {
    return byKey ? parts : 1;
  }

  /** Returns the part that has the rows of a part of the keys. */
  int rowPart(int part) {
    return byKey ? part : 0;
  }

  public boolean shuffled() {
    return shuffleFiles > 0;
  }

  /**
   * Rows that are not shuffled have one too, for those that cannot be picked from where they lie.
   */
  public int rowFiles() {
    return shuffled() ? fileOf(parts - 1) + 1 : 1;
  }

  public int partsPerFile() {
    return shuffled() ? (rowParts() + shuffleFiles - 1) / shuffleFiles : parts;
  }

  public int fileOf(int part) {
    return rowPart(part) / partsPerFile();
  }

  /** The name of one of a scan's files of rows. */
  public String rowsName(String scan, int file) {
    return scan + (shuffled() ? ".rows-" + file : ".rows");
  }

  public static String keysName(String scan) {
    return scan + ".keys";
  }

  /** Where a part's copied rows lie. */
  public RowStore.Copies copies(String scan, int part) {
    return new RowStore.Copies(
        rowsName(scan, fileOf(part)),
        shuffled() ? rowPart(part) % partsPerFile() : RowStore.Copies.UNSORTED);
  }
}
