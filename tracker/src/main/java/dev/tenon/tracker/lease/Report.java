package dev.tenon.tracker.lease;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;

/** How an attempt ended. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(Report.Done.class),
  @JsonSubTypes.Type(Report.Planned.class),
  @JsonSubTypes.Type(Report.Parked.class),
  @JsonSubTypes.Type(Report.Failed.class),
  @JsonSubTypes.Type(Report.HandedBack.class)
})
public sealed interface Report {
  LeaseId lease();

  /** With a task's result or, from a planner, the job's. */
  record Done(LeaseId lease, Json result, long rows) implements Report {}

  record Planned(LeaseId lease, Plan.Stage stage) implements Report {}

  record Parked(LeaseId lease, Outcome.Parked parked) implements Report {}

  record Failed(LeaseId lease, String log, Failure failure) implements Report {}

  /** The worker is leaving. This spends no attempt. */
  record HandedBack(LeaseId lease) implements Report {}
}
