package dev.tenon.tracker.lease;

import dev.tenon.api.Json;
import java.util.List;

/** The right to run a task, and all that is needed to. The stages include the current one. */
public record Lease(
    LeaseId id,
    String type,
    String jobKey,
    int plan,
    Json spec,
    List<String> stages,
    Json payload,
    Json checkpoint) {}
