package dev.tenon.tracker.cluster;

import com.hazelcast.internal.util.ByteArrayProcessor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Signs or checks multicast datagrams. Otherwise a node with no secret could announce itself as the
 * oldest member, and the others would wait to join it.
 */
record Announcements(UnaryOperator<byte[]> step) implements ByteArrayProcessor {
  private static final String PURPOSE = "multicast";

  /** Puts the number of proofs, and the proofs, before the message. */
  static Announcements signing(ClusterSecret secret) {
    return new Announcements(
        message -> {
          List<String> secrets = secret.current();
          byte[] proofs = ClusterSecret.prove(secrets, PURPOSE, message);
          return ByteBuffer.allocate(1 + proofs.length + message.length)
              .put((byte) secrets.size())
              .put(proofs)
              .put(message)
              .array();
        });
  }

  /** Throws for a stranger's datagram, which makes Hazelcast drop it unread. */
  static Announcements checking(ClusterSecret secret) {
    return new Announcements(
        datagram -> {
          int start =
              1
                  + (datagram.length == 0 ? 0 : Byte.toUnsignedInt(datagram[0]))
                      * ClusterSecret.PROOF_BYTES;
          if (start <= datagram.length) {
            byte[] message = Arrays.copyOfRange(datagram, start, datagram.length);
            if (!secret
                .provenBy(Arrays.copyOfRange(datagram, 1, start), PURPOSE, message)
                .isEmpty()) {
              return message;
            }
          }
          throw new IllegalArgumentException("An announcement proves none of this node's secrets.");
        });
  }

  @Override
  public byte[] process(byte[] bytes) {
    return step.apply(bytes);
  }

  @Override
  public byte[] process(byte[] bytes, int offset, int length) {
    return process(Arrays.copyOfRange(bytes, offset, offset + length));
  }

  @Override
  public byte[] process(byte[] bytes, int offset, int length, byte[] spare) {
    return process(bytes, offset, length);
  }
}
