package dev.tenon.tracker.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.ecs.EcsClient;
import software.amazon.awssdk.services.ecs.model.NetworkInterface;

/**
 * Lists private addresses through the AWS SDK. Hazelcast's own plug-in reads only the first page of
 * an answer, and turns every error into an empty list.
 */
final class AwsHosts {
  private AwsHosts() {}

  static List<String> list(Discovery.Aws aws) {
    return aws.ecsCluster() == null ? instances(aws) : tasks(aws);
  }

  private static List<String> instances(Discovery.Aws aws) {
    List<Filter> filters = new ArrayList<>(List.of(filter("instance-state-name", "running")));
    if (aws.tag() != null) {
      String[] tag = aws.tag().split("=", 2);
      filters.add(filter("tag:" + tag[0], tag[1]));
    }
    if (aws.securityGroup() != null) {
      filters.add(
          filter(
              aws.securityGroup().startsWith("sg-") ? "instance.group-id" : "instance.group-name",
              aws.securityGroup()));
    }
    try (Ec2Client ec2 = client(Ec2Client.builder(), aws)) {
      return ec2
          .describeInstancesPaginator(request -> request.filters(filters))
          .reservations()
          .stream()
          .flatMap(reservation -> reservation.instances().stream())
          .map(Instance::privateIpAddress)
          .filter(Objects::nonNull)
          .toList();
    }
  }

  private static Filter filter(String name, String value) {
    return Filter.builder().name(name).values(value).build();
  }

  private static List<String> tasks(Discovery.Aws aws) {
    try (EcsClient ecs = client(EcsClient.builder(), aws)) {
      return ecs
          .listTasksPaginator(
              request -> request.cluster(aws.ecsCluster()).serviceName(aws.ecsService()))
          .stream()
          .filter(page -> !page.taskArns().isEmpty())
          .flatMap(
              page ->
                  ecs
                      .describeTasks(
                          request -> request.cluster(aws.ecsCluster()).tasks(page.taskArns()))
                      .tasks()
                      .stream())
          .flatMap(task -> task.containers().stream())
          .flatMap(container -> container.networkInterfaces().stream())
          .map(NetworkInterface::privateIpv4Address)
          .filter(Objects::nonNull)
          .distinct()
          .toList();
    }
  }

  /**
   * Region, mode and credentials are all given, so that only {@code --aws-iam-role} asks a metadata
   * address.
   */
  private static <B extends AwsClientBuilder<B, C>, C> C client(B builder, Discovery.Aws aws) {
    AwsCredentialsProvider credentials =
        aws.iamRole()
            ? AwsCredentialsProviderChain.of(
                ContainerCredentialsProvider.builder().build(),
                InstanceProfileCredentialsProvider.create())
            : AwsCredentialsProviderChain.of(
                SystemPropertyCredentialsProvider.create(),
                EnvironmentVariableCredentialsProvider.create());
    return builder
        .region(Region.of(aws.region()))
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(credentials)
        .endpointOverride(aws.endpoint())
        .overrideConfiguration(settings -> settings.apiCallTimeout(Duration.ofSeconds(10)))
        .build();
  }
}
