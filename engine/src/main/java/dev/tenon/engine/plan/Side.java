package dev.tenon.engine.plan;

/** The two sides of a join. */
public enum Side {
  LEADER,
  FOLLOWER;

  public <T> T pick(T leader, T follower) {
    return this == LEADER ? leader : follower;
  }

  public String word() {
    return pick("leader", "follower");
  }

  /** The flags that set an option for this side. */
  public String flag(String option) {
    return "--" + option + pick("", " or --follower-" + option);
  }
}
