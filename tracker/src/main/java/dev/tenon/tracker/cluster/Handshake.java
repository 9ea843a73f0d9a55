package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;

/**
 * The first bytes of a connection to a cluster port, by which both ends prove a secret.
 *
 * <p>Each end sends a greeting and a random number. The caller then proves its secrets over both
 * numbers, and the listener proves those that they share. So a recorded handshake is of no use
 * again, and a stranger who calls gets nothing to test guesses against.
 */
final class Handshake {
  static final byte[] GREETING = "TENON 1\n".getBytes(US_ASCII);
  static final int NONCE_BYTES = 32;
  private static final String CALLER = "caller";
  private static final String LISTENER = "listener";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Socket socket;
  private final ClusterSecret secret;
  private final long deadline;

  /** The limit is for the whole handshake, so that sending a byte at a time gains nothing. */
  Handshake(Socket socket, ClusterSecret secret, Duration limit) {
    this.socket = socket;
    this.secret = secret;
    deadline = System.nanoTime() + limit.toNanos();
  }

  /** Returns the secrets that the listener has proved, which are none if the two share none. */
  List<String> call() throws IOException {
    byte[] own = greet();
    byte[] nonces = joined(own, readGreeting());
    writeProofs(secret.current(), CALLER, nonces);
    return secret.provenBy(readProofs(), LISTENER, nonces);
  }

  /** Returns the secrets that the caller has proved. */
  List<String> answer() throws IOException {
    byte[] nonces = joined(readGreeting(), greet());
    List<String> shared = secret.provenBy(readProofs(), CALLER, nonces);
    writeProofs(shared, LISTENER, nonces);
    return shared;
  }

  private byte[] greet() throws IOException {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    socket.getOutputStream().write(joined(GREETING, nonce));
    return nonce;
  }

  private byte[] readGreeting() throws IOException {
    for (byte expected : GREETING) {
      if (read(1)[0] != expected) {
        throw new ProtocolException("The other end sent no greeting.");
      }
    }
    return read(NONCE_BYTES);
  }

  private void writeProofs(List<String> secrets, String purpose, byte[] nonces) throws IOException {
    byte[] count = {(byte) secrets.size()};
    socket.getOutputStream().write(joined(count, ClusterSecret.prove(secrets, purpose, nonces)));
  }

  private byte[] readProofs() throws IOException {
    return read(Byte.toUnsignedInt(read(1)[0]) * ClusterSecret.PROOF_BYTES);
  }

  /** Nothing is buffered, since the bytes after the handshake are Hazelcast's. */
  private byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      long millis = Duration.ofNanos(deadline - System.nanoTime()).toMillis();
      if (millis <= 0) {
        throw new SocketTimeoutException();
      }
      socket.setSoTimeout((int) millis);
      int count = socket.getInputStream().read(bytes, done, length - done);
      if (count < 0) {
        throw new EOFException();
      }
      done += count;
    }
    socket.setSoTimeout(0);
    return bytes;
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
