package dev.tenon.api.join;

/** Which moment of its day a date stands for, where the leader has times of day. */
public enum Dates {
  START,
  END
}
