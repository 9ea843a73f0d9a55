package dev.tenon.records.storage;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How this process reaches S3.
 *
 * @param endpoint null for Amazon's, or the one in {@code AWS_ENDPOINT_URL}
 * @param region null for {@code AWS_REGION}, or else us-east-1
 * @param iamRole whether to ask the instance or task for credentials, and not the environment for
 *     keys
 */
public record S3Settings(@Nullable URI endpoint, @Nullable String region, boolean iamRole) {
  static final S3Settings USUAL = new S3Settings(null, null, false);
}
