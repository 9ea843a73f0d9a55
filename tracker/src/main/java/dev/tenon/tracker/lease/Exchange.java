package dev.tenon.tracker.lease;

import java.util.List;

/**
 * A worker's finished attempts, and its claim of up to {@code wanted} new ones.
 *
 * @param claim rises with each new exchange, and stays the same when one is repeated
 */
public record Exchange(WorkerInfo worker, List<Report> reports, long claim, int wanted) {}
