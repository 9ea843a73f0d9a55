package dev.tenon.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one master sees it.
 *
 * @param masters the addresses of the masters that it reaches, oldest first
 * @param notReady why it does not serve, or null when it does
 * @param insecure whether its cluster port is open beyond loopback, and asks for no secret
 */
public record ClusterView(
    String name,
    List<String> masters,
    int expectedMasters,
    String store,
    @Nullable String notReady,
    List<Member> members,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean insecure) {
  /** A node of the Hazelcast cluster. The name is a worker's, and null for a master. */
  public record Member(String address, @Nullable String worker) {}
}
