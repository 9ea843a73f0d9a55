package dev.tenon.peer.psi;

import static dev.tenon.peer.psi.KeyPoints.POINT_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.formats.block.Digest;
import dev.tenon.peer.mail.Batches;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Round;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The steps of the intersection that many tasks share, each with a chunk of keys or a bucket of
 * values. Each leaves a file with a part for every task of the next.
 */
final class PointBuckets {
  static final int TAG_BYTES = 16;

  private static final byte[] TAG_LABEL = "tenon private join tag 2".getBytes(UTF_8);
  private static final int PROGRESS_EVERY = 512;

  /** Each row's key is a point, and then the key that it was made of. */
  private static final String BLINDED = "blinded-";

  /**
   * Each row's key is a tag. Its origin is the bucket of the peer's point, and the place in that.
   */
  private static final String TAGGED = "tagged-";

  /**
   * Each row stands for a shared point of the peer's. Its origin is as above, and its place is the
   * bucket of its tag and the tag's place among that bucket's shared ones.
   */
  private static final String MATCHED = "matched-";

  /** For each bucket of tags, and for one past the last, how many shared tags lie before it. */
  private static final String FIRST_RANKS = "first-ranks.json";

  private final PointExchange exchange;
  private final Batches batches;
  private final Scratch folder;
  private final int buckets;

  PointBuckets(PointExchange exchange) throws IOException {
    this.exchange = exchange;
    batches = exchange.batches;
    folder = exchange.blinded;
    buckets = batches.buckets();
  }

  void blind(int chunk) throws IOException {
    exchange.write(
        folder,
        BLINDED + chunk,
        buckets,
        out -> {
          Multiplier secret = new Secret(exchange.run, folder).multiplier();
          KeyPoints points = KeyPoints.ofJoin(exchange.attempt.plan.output().name());
          Keys keys = new DistinctKeys(exchange.run).chunk(chunk);
          Bytes both = new Bytes();
          for (KeyCursor cursor = keys.open();
              cursor.next();
              progress(cursor.index(), keys.rows())) {
            both.clear()
                .put(requireNonNull(secret.times(points.of(cursor.key().copy()))))
                .put(cursor.key());
            out.append(Batches.bucketOf(both.array, 0, buckets), RowKeys.of(both));
          }
        });
  }

  private void progress(long done, long all) {
    if (done % PROGRESS_EVERY == 0) {
      exchange.attempt.context.progress((double) done / all, done);
    }
  }

  Keys ownPoints(int bucket) throws IOException {
    return exchange.read(folder, BLINDED, new DistinctKeys(exchange.run).chunks(), bucket);
  }

  void offer(int bucket) throws IOException {
    Bytes points = new Bytes();
    exchange.sort(
        ownPoints(bucket), own -> points.put(own.key().array, own.key().offset, POINT_BYTES));
    exchange.send(Round.POINTS, bucket, points.copy());
  }

  void tag(int bucket) throws IOException {
    exchange.write(
        folder,
        TAGGED + bucket,
        buckets,
        out -> {
          Multiplier secret = new Secret(exchange.run, folder).multiplier();
          MessageDigest sha256 = Digest.sha256();
          byte[] points = exchange.received(Round.POINTS, bucket, POINT_BYTES);
          for (int place = 0;
              place < points.length / POINT_BYTES;
              progress(place++, points.length / POINT_BYTES)) {
            byte[] product =
                secret.times(
                    Arrays.copyOfRange(points, place * POINT_BYTES, (place + 1) * POINT_BYTES));
            if (product == null) {
              throw exchange.breach("it sent a point of low order");
            }
            sha256.update(TAG_LABEL);
            byte[] tag = sha256.digest(product);
            out.append(
                Batches.bucketOf(tag, 0, buckets),
                RowKeys.of(Slice.of(tag, 0, TAG_BYTES)).withOrigins(FilePlace.of(bucket, place)));
          }
        });
  }

  /** Sorting the tags hides which point each belongs to. */
  void reply(int bucket) throws IOException {
    Bytes tags = new Bytes();
    Bytes last = new Bytes();
    exchange.sort(
        exchange.read(folder, TAGGED, buckets, bucket),
        tag -> {
          if (tag.key().order(last) == 0) {
            throw exchange.breach("two of its points stand for one key");
          }
          tags.put(last.clear().put(tag.key()));
        });
    exchange.send(Round.TAGS, bucket, tags.copy());
  }

  void compare(int bucket) throws IOException {
    exchange.write(
        folder,
        MATCHED + bucket,
        buckets,
        out -> {
          byte[] own = exchange.received(Round.TAGS, bucket, TAG_BYTES);
          BytesTable table = new BytesTable(own.length / TAG_BYTES, own.length);
          Slice tag = new Slice();
          for (int at = 0; at < own.length; at += TAG_BYTES) {
            tag.set(own, at, TAG_BYTES);
            table.add(tag);
          }
          long[] origins = new long[table.size()];
          Arrays.fill(origins, -1);
          for (KeyCursor peers = exchange.read(folder, TAGGED, buckets, bucket).open();
              peers.next(); ) {
            int place = table.find(peers.key());
            if (place != BytesTable.ABSENT) {
              origins[place] = peers.origin();
            }
          }
          // The tags came sorted, so both parties count the shared ones in the same order.
          long shared = 0;
          for (long origin : origins) {
            if (origin >= 0) {
              out.append(
                  FilePlace.file(origin),
                  RowKeys.of(RowKeys.nulls(1))
                      .withOrigins(origin)
                      .withPlaces(FilePlace.of(bucket, shared++)));
            }
          }
        });
    // The count is noted so that one task need not open every part of every file.
    folder.putJson(
        MATCHED + bucket + ".json",
        Keys.of(
                folder.storage(),
                folder.folder(),
                IntStream.range(0, buckets)
                    .mapToObj(part -> new Segment.Ref(MATCHED + bucket, part))
                    .toList(),
                0)
            .rows());
  }

  private long[] firstRanks() throws IOException {
    if (!folder.has(FIRST_RANKS)) {
      long[] first = new long[buckets + 1];
      for (int bucket = 0; bucket < buckets; bucket++) {
        first[bucket + 1] = first[bucket] + folder.json(MATCHED + bucket + ".json", Long.class);
      }
      folder.putJson(FIRST_RANKS, first);
    }
    return folder.json(FIRST_RANKS, long[].class);
  }

  /** How many of the peer's points have a tag that one of this party's has too. */
  long matched() throws IOException {
    return firstRanks()[buckets];
  }

  void reveal(int bucket) throws IOException {
    long[] first = firstRanks();
    int points = (int) (batches.size(Way.IN, Round.POINTS, bucket) / POINT_BYTES);
    ByteBuffer ranks = ByteBuffer.allocate(points * Ranks.BYTES);
    while (ranks.hasRemaining()) {
      ranks.putInt(Ranks.NONE);
    }
    for (KeyCursor cursor = exchange.read(folder, MATCHED, buckets, bucket).open();
        cursor.next(); ) {
      long tag = cursor.place();
      ranks.putInt(
          (int) FilePlace.within(cursor.origin()) * Ranks.BYTES,
          (int) (first[FilePlace.file(tag)] + FilePlace.within(tag)));
    }
    exchange.send(Round.RANKS, bucket, ranks.array());
  }
}
