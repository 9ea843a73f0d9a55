package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.ProfileProperty;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What every call to S3 needs: a client, and errors in our terms. */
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
    String region =
        Optional.ofNullable(settings.region())
            .or(() -> environment("AWS_REGION", "AWS_DEFAULT_REGION"))
            .or(
                () ->
                    S3Credentials.profile()
                        .flatMap(profile -> profile.property(ProfileProperty.REGION)))
            .orElse("us-east-1");
    return S3Client.builder()
        .region(Region.of(region))
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(S3Credentials.of(settings.iamRole(), region))
        .endpointOverride(endpoint)
        .forcePathStyle(endpoint != null && !settings.bucketInHost())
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

  /** Throws {@link NoSuchFileException} for an object that is absent. */
  static <T> T call(Path path, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (NoSuchBucketException e) {
      throw badInput(
          "The bucket %s does not exist; create it, or check the path.", S3Paths.bucket(path));
    } catch (SdkException e) {
      int status = e instanceof S3Exception answered ? answered.statusCode() : 0;
      if (status == 404) {
        throw new NoSuchFileException(path.toString());
      }
      if (e instanceof S3Exception answered && (status == 403 || status == 301)) {
        AwsErrorDetails reason = answered.awsErrorDetails();
        throw new TenonException(
            ErrorCode.FORBIDDEN,
            String.format(
                "S3 does not let Tenon at %s (%s: %.500s); check the credentials, their rights, and"
                    + " --s3-region.",
                path,
                requireNonNullElse(reason.errorCode(), "HTTP " + status),
                requireNonNullElse(reason.errorMessage(), "it gives no reason")),
            e);
      }
      throw new IOException("S3 has failed for " + path + ": " + e.getMessage(), e);
    }
  }
}
