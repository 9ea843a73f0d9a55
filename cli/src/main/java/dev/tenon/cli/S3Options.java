package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.storage.S3Settings;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** How {@code s3://} paths are reached. Every command has these. */
final class S3Options {
  @Option(
      names = "--s3-endpoint",
      order = 950,
      scope = CommandLine.ScopeType.INHERIT,
      paramLabel = "URL",
      description = "For s3:// paths, in place of Amazon's (default: AWS_ENDPOINT_URL).")
  private @Nullable URI endpoint;

  @Option(
      names = "--s3-region",
      order = 951,
      scope = CommandLine.ScopeType.INHERIT,
      paramLabel = "REGION",
      description = "Default: AWS_REGION, the profile's, or us-east-1.")
  private @Nullable String region;

  @Option(
      names = "--s3-iam-role",
      order = 952,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Use the instance's or task's role, from its metadata address.")
  private boolean iamRole;

  @Option(
      names = "--s3-bucket-in-host",
      order = 953,
      scope = CommandLine.ScopeType.INHERIT,
      description = "With an endpoint: call BUCKET.HOST, and not HOST/BUCKET.")
  private boolean bucketInHost;

  S3Settings settings() {
    if (endpoint != null
        && (endpoint.getHost() == null
            || !String.valueOf(endpoint.getScheme()).matches("https?"))) {
      throw badInput("--s3-endpoint takes a URL such as http://127.0.0.1:8333.");
    }
    return new S3Settings(endpoint, region, iamRole, bucketInHost);
  }
}
