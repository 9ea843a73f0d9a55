package dev.tenon.peer.mail;

import dev.tenon.formats.block.Output;
import dev.tenon.peer.proto.Opening;
import dev.tenon.peer.proto.Round;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The batches of a private join that a party is to send, and those that it has received. Each is a
 * file that is written once.
 */
public record Batches(Mailbox mailbox) {
  public static final List<Round> ALL =
      Stream.of(Round.values()).filter(round -> round != Round.UNRECOGNIZED).toList();
  public static final long MAX_KEYS = 1_000_000_000;

  /**
   * Buckets are small while that gives more tasks, and then grow to half of what a message can
   * hold.
   */
  private static final int SMALL_BUCKET = 1 << 14;

  private static final int LARGE_BUCKET = 1 << 18;
  private static final int ENOUGH_BUCKETS = 256;

  public enum Way {
    OUT,
    IN
  }

  /**
   * Holds the secret and all that was made with it. It goes once both parties have the shared keys.
   */
  public Scratch blinded() {
    return new Scratch(
        mailbox.storage(), mailbox.folder().resolve(Output.SCRATCH).resolve("private"));
  }

  private static boolean byBucket(Round round) {
    return round == Round.POINTS || round == Round.TAGS || round == Round.RANKS;
  }

  private Scratch folder(Round round) {
    return byBucket(round) ? blinded() : new Scratch(mailbox.storage(), mailbox.mail());
  }

  private static String name(Way way, Round round, int number) {
    return (way + "-" + round + "-" + number).toLowerCase(Locale.ROOT);
  }

  public boolean has(Way way, Round round, int number) throws IOException {
    return folder(round).has(name(way, round, number));
  }

  public byte[] read(Way way, Round round, int number) throws IOException {
    return folder(round).bytes(name(way, round, number));
  }

  public Optional<byte[]> find(Way way, Round round, int number) throws IOException {
    try {
      return Optional.of(mailbox.storage().readAll(folder(round).path(name(way, round, number))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  public long size(Way way, Round round, int number) throws IOException {
    return mailbox.storage().describe(folder(round).path(name(way, round, number))).size();
  }

  /** False if that batch is there with other bytes. */
  public boolean put(Way way, Round round, int number, byte[] content) throws IOException {
    Scratch folder = folder(round);
    return mailbox
            .storage()
            .publish(
                new Bytes(content.length).put(content),
                folder.folder(),
                folder.path(name(way, round, number)))
        || Arrays.equals(content, read(way, round, number));
  }

  public Opening opening(Way way) throws IOException {
    return Opening.parseFrom(read(way, Round.OPENING, 0));
  }

  /**
   * How many batches a round has. That is 0 for those that go by bucket, until both openings are
   * here.
   */
  public int count(Round round) throws IOException {
    return !byBucket(round)
        ? 1
        : has(Way.OUT, Round.OPENING, 0) && has(Way.IN, Round.OPENING, 0) ? buckets() : 0;
  }

  public int buckets() throws IOException {
    long keys = Math.min(MAX_KEYS, Math.max(opening(Way.OUT).getKeys(), opening(Way.IN).getKeys()));
    return (int) Math.max(Math.min(ENOUGH_BUCKETS, keys / SMALL_BUCKET), keys / LARGE_BUCKET) + 1;
  }

  /**
   * Of a point or a tag, by its first four bytes. So buckets that follow one another are sorted as
   * a whole.
   */
  public static int bucketOf(byte[] values, int at, int buckets) {
    return (int)
        ((Integer.toUnsignedLong(ByteBuffer.wrap(values).getInt(at)) * buckets) >>> Integer.SIZE);
  }
}
