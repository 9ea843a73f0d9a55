package dev.tenon.tracker.cluster;

import java.util.List;

/**
 * How a node listens, and how it finds the others.
 *
 * @param host the address of the interface to use
 * @param port 0 for any free one
 * @param join the masters' addresses
 */
public record Network(String cluster, String host, int port, List<String> join) {
  public static final String LOOPBACK = "127.0.0.1";
  public static final int MASTER_PORT = 5701;

  public static Network loopback(int port, List<String> join) {
    return new Network("tenon", LOOPBACK, port, join);
  }
}
