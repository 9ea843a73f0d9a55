package dev.tenon.storage;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.core.SdkSystemSetting;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.profiles.ProfileProperty;

/**
 * Where S3's credentials come from. The SDK's default chain would ask a metadata address unbidden.
 */
final class S3Credentials {
  private S3Credentials() {}

  /**
   * Keys or a web identity in the environment, and then the profile, which may name a role or a
   * sign-in.
   */
  static AwsCredentialsProvider of(boolean iamRole, String region) {
    // The SDK makes a client of its own to assume a role. Without these it asks the metadata
    // address for them.
    System.getProperties().putIfAbsent(SdkSystemSetting.AWS_REGION.property(), region);
    System.getProperties().putIfAbsent(SdkSystemSetting.AWS_DEFAULTS_MODE.property(), "standard");
    AwsCredentialsProvider provider = choose(iamRole);
    return () -> {
      try {
        return provider.resolveCredentials();
      } catch (RuntimeException e) {
        TenonException failure =
            new TenonException(
                ExceptionUtils.getThrowableList(e).stream().anyMatch(S3Credentials::mayPass)
                    ? ErrorCode.FAILED
                    : ErrorCode.FORBIDDEN,
                "Tenon gets no credentials for S3: " + e.getMessage());
        // The SDK would replace an error whose cause is an unknown host with one of its own.
        failure.addSuppressed(e);
        throw failure;
      }
    };
  }

  /** The first source that is set up. One that then fails must not give way to another identity. */
  private static AwsCredentialsProvider choose(boolean iamRole) {
    if (iamRole && !asksMetadata()) {
      return AwsCredentialsProviderChain.of(
          ContainerCredentialsProvider.builder().build(),
          InstanceProfileCredentialsProvider.create());
    }
    if (!iamRole
        && SdkSystemSetting.AWS_ACCESS_KEY_ID
            .getStringValue()
            .filter(key -> !key.isBlank())
            .isPresent()) {
      return AwsCredentialsProviderChain.of(
          SystemPropertyCredentialsProvider.create(),
          EnvironmentVariableCredentialsProvider.create());
    }
    if (!iamRole && SdkSystemSetting.AWS_WEB_IDENTITY_TOKEN_FILE.getStringValue().isPresent()) {
      return WebIdentityTokenFileCredentialsProvider.create();
    }
    if (profile().isEmpty()) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          "Tenon has no credentials for S3, and finds no profile '"
              + profileName()
              + "'; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE or"
              + " AWS_WEB_IDENTITY_TOKEN_FILE, or pass --s3-iam-role.");
    }
    if (!iamRole && asksMetadata()) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          "The profile '"
              + profileName()
              + "' takes its credentials from a metadata address; pass --s3-iam-role to allow"
              + " that.");
    }
    return ProfileCredentialsProvider.create();
  }

  private static String profileName() {
    return ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
  }

  static Optional<Profile> profile() {
    return ProfileFile.defaultProfileFile().profile(profileName());
  }

  /**
   * Whether the profile, or one that it takes its credentials from, names the instance or the task.
   */
  private static boolean asksMetadata() {
    ProfileFile file = ProfileFile.defaultProfileFile();
    return Stream.iterate(
            profile(),
            Optional::isPresent,
            profile ->
                profile
                    .flatMap(found -> found.property(ProfileProperty.SOURCE_PROFILE))
                    .flatMap(file::profile))
        .limit(file.profiles().size())
        .flatMap(
            profile ->
                profile
                    .flatMap(found -> found.property(ProfileProperty.CREDENTIAL_SOURCE))
                    .stream())
        .anyMatch(source -> !source.equalsIgnoreCase("Environment"));
  }

  /** A service that cannot be found or reached, or is busy, may answer at the next attempt. */
  private static boolean mayPass(Throwable cause) {
    return cause instanceof SdkServiceException answer
        ? answer.statusCode() >= 500
            || answer.isThrottlingException()
            || answer.isRetryableException()
        : cause instanceof IOException
            && !(cause instanceof FileSystemException || cause instanceof FileNotFoundException);
  }
}
