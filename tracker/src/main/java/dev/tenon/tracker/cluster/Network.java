package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Limits;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a node listens, and how it finds the others.
 *
 * @param face an interface's name, its address, or a pattern such as {@code 10.0.*.*}
 * @param port 0 for any free one
 * @param publicAddress where the others reach it through NAT, or null
 * @param insecure whether it may listen beyond loopback with no secret
 */
public record Network(
    String cluster,
    String face,
    int port,
    @Nullable String publicAddress,
    Discovery discovery,
    ClusterSecret secret,
    boolean insecure) {
  public static final String LOOPBACK = "127.0.0.1";
  public static final int MASTER_PORT = 5701;

  public Network {
    Limits.name("cluster name", cluster);
    if (port < 0 || port > 65_535) {
      throw badInput("A port lies between 0 and 65535.");
    }
    if (publicAddress != null) {
      Discovery.checkAddress(publicAddress);
    }
    if (discovery instanceof Discovery.Multicast && face.equals(LOOPBACK)) {
      throw badInput(
          "Multicast does not work on loopback; name a network interface with --interface.");
    }
  }

  public static Network loopback(int port, List<String> join) {
    return new Network(
        "tenon", LOOPBACK, port, null, new Discovery.Tcp(join), ClusterSecret.NONE, false);
  }

  /** Whether other machines may reach the port, and it asks them for no secret. */
  public boolean isUnguarded() {
    return !secret.isSet()
        // Hazelcast listens for multicast on every interface, whichever the node has.
        && (discovery instanceof Discovery.Multicast
            || !host().startsWith("127.")
            || (publicAddress != null
                && !publicAddress.matches("(localhost|127(\\.\\d+){3})(:\\d+)?")));
  }

  void checkGuarded() {
    if (!insecure && isUnguarded()) {
      throw badInput(
          "Beyond loopback the cluster port needs a secret; set TENON_CLUSTER_SECRET on every node,"
              + " or pass --insecure to let anyone in.");
    }
  }

  /** The IPv4 address of the interface. */
  String host() {
    Pattern form = Pattern.compile(Pattern.quote(face).replace("*", "\\E[0-9.]+\\Q"));
    List<String> seen = new ArrayList<>();
    try {
      for (NetworkInterface card : NetworkInterface.networkInterfaces().toList()) {
        for (InetAddress address :
            card.inetAddresses().filter(Inet4Address.class::isInstance).toList()) {
          if (card.getName().equals(face) || form.matcher(address.getHostAddress()).matches()) {
            return address.getHostAddress();
          }
          seen.add(card.getName() + " " + address.getHostAddress());
        }
      }
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
    throw badInput(
        "This machine has no interface '%s', only %s; change --interface.",
        face, String.join(", ", seen));
  }
}
