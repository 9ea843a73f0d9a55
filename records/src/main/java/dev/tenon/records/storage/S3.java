package dev.tenon.records.storage;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What every call to S3 needs: a client, the bucket and key of a path, and errors in our terms. */
final class S3 {
  static final int ATTEMPTS = 6;

  private S3() {}

  /**
   * Region, mode and credentials are all given, so that only the IAM role asks a metadata address.
   */
  static S3Client connect(S3Settings settings) {
    URI endpoint =
        settings.endpoint() != null
            ? settings.endpoint()
            : environment("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").map(URI::create).orElse(null);
    return S3Client.builder()
        .region(
            Region.of(
                settings.region() != null
                    ? settings.region()
                    : environment("AWS_REGION", "AWS_DEFAULT_REGION").orElse("us-east-1")))
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(
            settings.iamRole()
                ? AwsCredentialsProviderChain.of(
                    ContainerCredentialsProvider.builder().build(),
                    InstanceProfileCredentialsProvider.create())
                : AwsCredentialsProviderChain.of(
                    SystemPropertyCredentialsProvider.create(),
                    EnvironmentVariableCredentialsProvider.create()))
        .endpointOverride(endpoint)
        .forcePathStyle(endpoint != null)
        // Content-MD5 guards each upload. Checksums in a chunked trailer trip some servers.
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
        .overrideConfiguration(
            config -> config.retryStrategy(retries -> retries.maxAttempts(ATTEMPTS)))
        .build();
  }

  private static Optional<String> environment(String... names) {
    return Stream.of(names)
        .map(System::getenv)
        .filter(value -> value != null && !value.isEmpty())
        .findFirst();
  }

  static String bucket(Path path) {
    if (path.getNameCount() < 2) {
      throw badInput("An S3 path needs a bucket, as in s3://bucket/folder.");
    }
    return path.getName(1).toString();
  }

  static String key(Path path) {
    return path.getNameCount() < 3 ? "" : path.subpath(2, path.getNameCount()).toString();
  }

  static String prefix(Path folder) {
    return key(folder).isEmpty() ? "" : key(folder) + "/";
  }

  /** Throws {@link NoSuchFileException} for an object that is absent. */
  static <T> T call(Path path, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (NoSuchBucketException e) {
      throw badInput("The bucket %s does not exist; create it, or check the path.", bucket(path));
    } catch (SdkException e) {
      int status = e instanceof S3Exception answered ? answered.statusCode() : 0;
      if (status == 404) {
        throw new NoSuchFileException(path.toString());
      }
      if (status == 403
          || status == 301
          || String.valueOf(e.getMessage()).startsWith("Unable to load credentials")) {
        throw new TenonException(
            ErrorCode.FORBIDDEN,
            "S3 does not let Tenon at "
                + path
                + "; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or --s3-iam-role, and"
                + " --s3-region.",
            e);
      }
      throw new IOException("S3 has failed for " + path + ": " + e.getMessage(), e);
    }
  }
}
