package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.Json;
import dev.tenon.storage.S3Settings;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A real S3 server on loopback, with fixed credentials and the bucket {@code bucket}. */
final class Seaweed implements AutoCloseable {
  static final Map<String, String> KEYS =
      Map.of("AWS_ACCESS_KEY_ID", "tenon", "AWS_SECRET_ACCESS_KEY", "tenon-secret");
  static final Path BUCKET = Path.of("s3://bucket");

  final int port = Processes.freePort();
  private final Process server;

  Seaweed(Path dir) throws IOException {
    Path identities =
        Logs.write(
            dir.resolve("s3.json"),
            Json.of(
                    Map.of(
                        "identities",
                        List.of(
                            Map.of(
                                "name",
                                "tenon",
                                "actions",
                                List.of("Admin", "Read", "Write", "List"),
                                "credentials",
                                List.of(
                                    Map.of("accessKey", "tenon", "secretKey", "tenon-secret"))))))
                .toString());
    List<String> command =
        new ArrayList<>(
            List.of(
                requireNonNullElse(System.getenv("TENON_WEED"), "weed"),
                "server",
                "-dir=" + dir,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=40",
                "-s3",
                "-s3.config=" + identities,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
    Stream.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")
        .forEach(name -> command.add("-" + name + "=" + Processes.freePort()));
    server =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("log").toFile())
            .start();
    System.setProperty("aws.accessKeyId", "tenon");
    System.setProperty("aws.secretAccessKey", "tenon-secret");
    try (S3Client s3 =
        S3Client.builder()
            .endpointOverride(endpoint(port))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(SystemPropertyCredentialsProvider.create())
            .build()) {
      await()
          .atMost(Processes.PATIENCE)
          .ignoreExceptions()
          .until(() -> s3.createBucket(request -> request.bucket("bucket")) != null);
    } catch (RuntimeException e) {
      close();
      throw new IllegalStateException(Files.readString(dir.resolve("log")), e);
    }
  }

  static URI endpoint(int port) {
    return URI.create("http://127.0.0.1:" + port);
  }

  List<String> flags() {
    return List.of("--s3-endpoint", endpoint(port).toString());
  }

  Storage storage() {
    Storage.useS3(new S3Settings(endpoint(port), null, false, false));
    return Storage.anywhere();
  }

  String upload(Path file, String key) throws IOException {
    storage().publish(new Bytes().put(Files.readAllBytes(file)), BUCKET, BUCKET.resolve(key));
    return "s3://bucket/" + key;
  }

  @Override
  public void close() {
    System.clearProperty("aws.accessKeyId");
    System.clearProperty("aws.secretAccessKey");
    server.destroyForcibly().onExit().join();
  }
}
