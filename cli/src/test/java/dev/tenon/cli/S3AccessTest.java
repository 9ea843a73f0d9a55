package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Keys, addresses and credentials, against a mock. The process can resolve no name but the mock's.
 */
@Tag("heavy")
class S3AccessTest {
  @TempDir Path dir;
  private FakeAws aws;
  private Processes processes;

  @BeforeEach
  void start() throws IOException {
    aws = new FakeAws();
    aws.objects.put("in/a.csv", "example_id\na\n".getBytes(UTF_8));
    processes = new Processes(dir);
    Path hosts = Logs.write(dir.resolve("hosts"), "127.0.0.1 localhost bucket.store.test\n");
    processes.environment.putAll(
        Map.of(
            "JDK_JAVA_OPTIONS",
            "-Djdk.net.hosts.file=" + hosts + " -Duser.home=" + dir,
            "HOME",
            dir.toString(),
            "AWS_ENDPOINT_URL_S3",
            aws.url(),
            "AWS_ENDPOINT_URL_STS",
            aws.url(),
            "AWS_ENDPOINT_URL_SSO",
            aws.url() + "/sso",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT",
            aws.url() + "/metadata"));
  }

  @AfterEach
  void stop() {
    processes.close();
    aws.close();
    assertThat(aws.requests).noneMatch(request -> request.contains("/metadata"));
  }

  private String run(int status, Object... arguments) throws Exception {
    Process process = processes.start(arguments);
    assertThat(processes.exit(process)).as(processes.log(process)).isEqualTo(status);
    return processes.log(process);
  }

  @Test
  void everyKeyIsListedAndABucketCanBeAddressedByHost() throws Exception {
    processes.environment.putAll(Seaweed.KEYS);
    aws.emptyPages = true;
    List<String> keys = List.of("in/d2", "in/d2/b.csv", "in/dir//b.csv", "in/dir/b.csv");
    keys.forEach(key -> aws.objects.put(key, ("example_id\n" + key + "\n").getBytes(UTF_8)));
    String rows =
        run(
            0,
            "cat",
            "s3://bucket/in",
            "--s3-endpoint",
            "http://store.test:" + aws.port(),
            "--s3-bucket-in-host");
    keys.forEach(key -> assertThat(rows).containsOnlyOnce("\"" + key + "\""));
    assertThat(aws.requests).allMatch(request -> request.startsWith("bucket.store.test:"));
    assertThat(run(0, "cat", "s3://bucket/in/dir//b.csv"))
        .contains("dir//b.csv")
        .doesNotContain("dir/b.csv");
    assertThat(run(0, "cat", "s3://bucket/in//d2")).contains("\"in/d2\"", "in/d2/b.csv");
  }

  @Test
  void aStoreThatIgnoresTheConditionIsRefusedBeforeAnyBlock() throws Exception {
    processes.environment.putAll(Seaweed.KEYS);
    assertThat(
            run(
                2,
                "join",
                "--leader",
                "s3://bucket/in",
                "--follower",
                "s3://bucket/in",
                "--out",
                "s3://bucket/out"))
        .contains("does not honour If-None-Match");
    assertThat(aws.objects.keySet())
        .noneMatch(key -> key.contains("data_block") || key.endsWith(".tmp"));
  }

  @ParameterizedTest
  @CsvSource({"keys,FromFile", "role,AssumeRole", "web,AssumeRoleWithWebIdentity", "sso,SignedIn"})
  void credentialsComeFromTheSdksProviders(String profile, String key) throws Exception {
    writeProfiles();
    processes.environment.putAll(
        profile.equals("web")
            ? Map.of(
                "AWS_WEB_IDENTITY_TOKEN_FILE",
                Logs.write(dir.resolve("token"), "token").toString(),
                "AWS_ROLE_ARN",
                "arn:aws:iam::123456789012:role/r")
            : Map.of("AWS_PROFILE", profile));
    assertThat(run(0, "cat", "s3://bucket/in/a.csv")).contains("example_id");
    assertThat(aws.requests)
        .filteredOn(request -> request.contains("/bucket"))
        .isNotEmpty()
        .allMatch(request -> request.contains("Credential=" + key + "/"));
  }

  /** Status 1 is that of an error after which a task is tried again. */
  @ParameterizedTest
  @CsvSource({"503,1", "400,1", "403,2", "0,1"})
  void onlyARefusalOfCredentialsIsFinal(int answer, int status) throws Exception {
    writeProfiles();
    aws.tokenRefusal = answer;
    processes.environment.putAll(Map.of("AWS_PROFILE", "role", "AWS_MAX_ATTEMPTS", "1"));
    if (answer == 0) {
      processes.environment.put("AWS_ENDPOINT_URL_STS", "http://not-in-the-hosts-file.test");
    }
    assertThat(run(status, "cat", "s3://bucket/in/a.csv")).contains("gets no credentials");
  }

  @Test
  void noProfileLeadsToTheMetadataAddressUnasked() throws Exception {
    assertThat(run(2, "cat", "s3://bucket/in/a.csv")).contains("no credentials", "AWS_PROFILE");
    writeProfiles();
    processes.environment.put("AWS_PROFILE", "indirect");
    assertThat(run(2, "cat", "s3://bucket/in/a.csv")).contains("pass --s3-iam-role");
  }

  private void writeProfiles() throws IOException {
    Logs.write(
        dir.resolve(".aws/config"),
        """
        [profile keys]
        aws_access_key_id = FromFile
        aws_secret_access_key = s
        [profile role]
        role_arn = arn:aws:iam::123456789012:role/r
        source_profile = keys
        defaults_mode = auto
        [profile sso]
        sso_start_url = start
        sso_region = us-east-1
        sso_account_id = 123456789012
        sso_role_name = r
        [profile instance]
        role_arn = arn:aws:iam::123456789012:role/r
        credential_source = Ec2InstanceMetadata
        [profile indirect]
        role_arn = arn:aws:iam::123456789012:role/r
        source_profile = instance
        """);
    // As 'aws sso login' leaves it, under the SHA-1 of the start URL.
    Logs.write(
        dir.resolve(".aws/sso/cache/2b020927d3c6eb407223a1baa3d6ce3597a3f88d.json"),
        Json.of(
                Map.of(
                    "accessToken",
                    "t",
                    "expiresAt",
                    "2999-01-01T00:00:00Z",
                    "region",
                    "us-east-1",
                    "startUrl",
                    "start"))
            .toString());
  }
}
