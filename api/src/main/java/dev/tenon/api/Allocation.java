package dev.tenon.api;

/** A partition that a worker holds through a running task. */
public record Allocation(
    long job, String stage, int partition, String worker, int token, long since) {}
