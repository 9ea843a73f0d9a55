package dev.tenon.api;

/** The stable name of an error, and what follows from it. */
public enum ErrorCode {
  /** The request or the data is wrong; trying again will not help. */
  BAD_INPUT(false, 400, 2),
  /** The token is missing or wrong. */
  UNAUTHORIZED(false, 401, 2),
  /** The caller may not do this, or a path lies outside the allowed roots. */
  FORBIDDEN(false, 403, 2),
  NOT_FOUND(false, 404, 2),
  /** The request contradicts what is stored. */
  CONFLICT(false, 409, 2),
  /** The task has gone to another attempt, or its job has ended. */
  LEASE_LOST(true, 409, 1),
  /** No master or no store answers for now. A write may or may not have been made. */
  UNAVAILABLE(true, 503, 1),
  TIME_LIMIT(true, 500, 1),
  /** Anything else: a disk error, a fault in a job type. */
  FAILED(true, 500, 1),
  /** The job's figures do not meet a condition of {@code --require}. */
  UNMET(false, 422, 1);

  private final boolean retryable;
  private final int httpStatus;
  private final int exitStatus;

  ErrorCode(boolean retryable, int httpStatus, int exitStatus) {
    this.retryable = retryable;
    this.httpStatus = httpStatus;
    this.exitStatus = exitStatus;
  }

  /** Whether a task that ends with this error gets another attempt. */
  public boolean retryable() {
    return retryable;
  }

  public int httpStatus() {
    return httpStatus;
  }

  public int exitStatus() {
    return exitStatus;
  }
}
