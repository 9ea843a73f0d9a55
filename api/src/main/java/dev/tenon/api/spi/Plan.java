package dev.tenon.api.spi;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import java.util.List;

/** What a job does next. */
public sealed interface Plan {
  /** Runs these tasks, in any order, and then plans again. */
  record Stage(String name, List<Task> tasks) implements Plan {
    public Stage {
      Limits.name("stage name", name);
      if (tasks.size() > Limits.STAGE_TASKS) {
        throw badInput("A stage has at most %,d tasks, not %,d.", Limits.STAGE_TASKS, tasks.size());
      }
      tasks = List.copyOf(tasks);
    }
  }

  /** Ends the job with success. */
  record Done(Json result) implements Plan {
    public Done {
      Limits.size("A job's result", result, Limits.RESULT_CHARS);
    }
  }

  /**
   * One piece of a stage.
   *
   * @param partition the partition that it works on, or -1
   */
  record Task(Json payload, int partition) {
    public Task {
      Limits.size("A task's payload", payload, Limits.TASK_CHARS);
    }

    public static Task of(Object payload) {
      return new Task(Json.of(payload), -1);
    }
  }
}
