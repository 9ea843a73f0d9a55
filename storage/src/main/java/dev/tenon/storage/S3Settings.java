package dev.tenon.storage;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How this process reaches S3.
 *
 * @param endpoint null for Amazon's, or the one in {@code AWS_ENDPOINT_URL}
 * @param region null for {@code AWS_REGION}, the profile's, or else us-east-1
 * @param iamRole whether a metadata address may be asked for credentials
 * @param bucketInHost whether the bucket goes in front of an endpoint's host name, and not in the
 *     path
 */
public record S3Settings(
    @Nullable URI endpoint, @Nullable String region, boolean iamRole, boolean bucketInHost) {
  static final S3Settings USUAL = new S3Settings(null, null, false, false);
}
