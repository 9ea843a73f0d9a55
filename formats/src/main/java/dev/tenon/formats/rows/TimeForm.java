package dev.tenon.formats.rows;

/** Something about the way that a time is written. One time has several of these. */
public enum TimeForm {
  /** With the five that follow, how a number was read where no option has said how. */
  CALENDAR_DIGITS,
  /** From 10,000 to 80,000, which are days of our era as well as seconds of 1970. */
  DAY_NUMBER,
  SECONDS,
  MILLIS,
  MICROS,
  NANOS,
  /** It names no zone. */
  NAIVE,
  UTC,
  /** It names another zone than UTC. */
  ZONED,
  /** It has no time of day. */
  DATE,
  /** A time of midnight with no zone, which is how pandas and some databases write a date. */
  MIDNIGHT,
  /** Any time that is neither of those two. */
  CLOCK,
  /** A clock change repeats or skips it, and no option says which instant is meant. */
  SHIFTED;

  /** Its place in {@link Times#forms}. */
  @SuppressWarnings("EnumOrdinal")
  public int bit() {
    return 1 << ordinal();
  }
}
