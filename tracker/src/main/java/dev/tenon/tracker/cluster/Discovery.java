package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;

import java.net.URI;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a node finds the masters. */
public sealed interface Discovery {
  /** Where it looks, as the end of a sentence. */
  String where();

  /** At fixed addresses. */
  record Tcp(List<String> masters) implements Discovery {
    public Tcp {
      masters.forEach(Discovery::checkAddress);
    }

    @Override
    public String where() {
      return "at " + String.join(", ", masters);
    }
  }

  /**
   * On the local network.
   *
   * @param trusted the addresses or patterns whose announcements count; empty for all
   */
  record Multicast(String group, int port, List<String> trusted) implements Discovery {
    public Multicast {
      if (!group.matches("2(2[4-9]|3[0-9])(\\.[0-9]{1,3}){3}") || port < 1 || port > 65_535) {
        throw badInput("Multicast needs a group from 224.0.0.0 to 239.255.255.255, and a port.");
      }
    }

    @Override
    public String where() {
      return "by multicast to " + group + ":" + port;
    }
  }

  /**
   * Among EC2 instances, by tag or security group, or among an ECS cluster's tasks.
   *
   * @param tag {@code KEY=VALUE}
   * @param port the masters' cluster port
   * @param iamRole whether to ask the instance or task for credentials, and not the environment for
   *     keys
   */
  record Aws(
      String region,
      @Nullable String tag,
      @Nullable String securityGroup,
      @Nullable String ecsCluster,
      @Nullable String ecsService,
      int port,
      boolean iamRole,
      @Nullable URI endpoint)
      implements Discovery {
    public Aws {
      if (region.isBlank()) {
        throw badInput("AWS discovery needs --aws-region.");
      }
      if ((tag == null && securityGroup == null) == (ecsCluster == null)
          || (tag != null && tag.indexOf('=') < 1)
          || (ecsService != null && ecsCluster == null)) {
        throw badInput(
            "AWS discovery needs --aws-tag KEY=VALUE or --aws-security-group for EC2, or else"
                + " --aws-ecs-cluster.");
      }
    }

    @Override
    public String where() {
      return "in the AWS region " + region;
    }
  }

  static void checkAddress(String address) {
    Matcher form = Pattern.compile("[A-Za-z0-9_.-]+(?::([0-9]{1,5}))?").matcher(address);
    if (!form.matches() || (form.group(1) != null && Integer.parseInt(form.group(1)) > 65_535)) {
      throw badInput(
          "'%s' is no cluster address; write HOST:PORT, such as 127.0.0.1:5701.", address);
    }
  }
}
