package dev.tenon.tracker.state;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a job waits for, and since when by the store's clock; 0 where that is not known. */
public record Wait(@Nullable String waitingFor, long since) {
  public static final Wait NONE = new Wait(null, 0);

  /** A wait goes on while its reason changes. */
  public Wait on(@Nullable String reason, long now) {
    if (Objects.equals(reason, waitingFor)) {
      return this;
    }
    return reason == null
        ? NONE
        : new Wait(
            Limits.size("What a job waits for", Json.of(reason), Limits.TASK_CHARS)
                .as(String.class),
            waitingFor == null ? now : since);
  }
}
