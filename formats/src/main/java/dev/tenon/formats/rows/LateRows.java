package dev.tenon.formats.rows;

import java.util.Locale;

/** What users are told of rows behind a watermark, while a join runs and in its report. */
public final class LateRows {
  public static final String REMEDY =
      "To backfill, join the old files as plain files into another --out; or raise --lateness, and"
          + " run the join again with --overwrite.";

  private LateRows() {}

  public static String warning(String side, long rows) {
    return String.format(
        Locale.ROOT,
        "%,d %s row(s) came behind the watermark and were not joined. %s",
        rows,
        side,
        REMEDY);
  }
}
