package dev.tenon.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.JoinSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two sides of a join, and the options that differ between them. */
public enum Side {
  LEADER,
  FOLLOWER;

  public <T> T pick(T leader, T follower) {
    return this == LEADER ? leader : follower;
  }

  public String word() {
    return pick("leader", "follower");
  }

  public String input(JoinSpec spec) {
    return pick(spec.leader(), spec.follower());
  }

  /** Whether another party holds this side. */
  public boolean remote(JoinSpec spec) {
    return input(spec).startsWith(JoinSpec.PEER);
  }

  public List<String> key(JoinSpec spec) {
    return spec.followerKey().isEmpty() ? spec.key() : pick(spec.key(), spec.followerKey());
  }

  /** The time column, if the user named one. */
  public @Nullable String namedTime(JoinSpec spec) {
    return this == FOLLOWER && spec.followerTime() != null ? spec.followerTime() : spec.time();
  }

  public String time(JoinSpec spec) {
    return requireNonNullElse(namedTime(spec), "event_time");
  }

  String flag(String option) {
    return "--" + option + pick("", " or --follower-" + option);
  }
}
