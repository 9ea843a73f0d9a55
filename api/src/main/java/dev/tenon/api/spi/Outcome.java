package dev.tenon.api.spi;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How an attempt at a task ends, short of throwing. */
public sealed interface Outcome {
  record Done(Json result) implements Outcome {
    public Done {
      Limits.size("A task's result", result, Limits.TASK_CHARS);
    }
  }

  /**
   * Frees the slot, and spends no attempt. The task runs again when any of the events has a count
   * other than the one given, or after the timeout.
   *
   * @param waitingFor a phrase for the operator, such as "files for partition 3"
   * @param timeoutMillis 0 for none
   */
  record Parked(Json checkpoint, String waitingFor, Map<String, Long> events, long timeoutMillis)
      implements Outcome {
    public Parked {
      Limits.size("A checkpoint", checkpoint, Limits.TASK_CHARS);
      Limits.size("What a task waits for", Json.of(List.of(waitingFor, events)), Limits.TASK_CHARS);
      if (events.isEmpty() && timeoutMillis <= 0) {
        throw badInput("A task that parks needs an event or a timeout to wake it.");
      }
      events = Map.copyOf(events);
    }
  }

  static Outcome done(@Nullable Object result) {
    return new Done(Json.of(result));
  }
}
