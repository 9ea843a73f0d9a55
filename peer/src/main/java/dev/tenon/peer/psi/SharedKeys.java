package dev.tenon.peer.psi;

import static dev.tenon.peer.psi.KeyPoints.POINT_BYTES;

import dev.tenon.engine.keys.CityHash32;
import dev.tenon.engine.keys.KeySort;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.formats.block.Digest;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.proto.Round;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * This party's keys to which the peer has given a rank. In its files, a row's place is that rank.
 * The ranks are cut into as many ranges as there are buckets, so that tasks can share them.
 */
final class SharedKeys {
  /** One for each bucket of points, with a part for each range. */
  private static final String RANKED = "ranked-";

  /** One for each range, with a part for each partition. It outlasts the secret. */
  private static final String SHARED = "shared-";

  private static final String DIGEST = "digest-";

  private final PointExchange exchange;
  private final int ranges;

  SharedKeys(PointExchange exchange) throws IOException {
    this.exchange = exchange;
    ranges = exchange.batches.buckets();
  }

  /** Gives the keys behind a bucket of points the ranks that the peer has sent for them. */
  void learn(int bucket) throws IOException {
    exchange.write(
        exchange.blinded,
        RANKED + bucket,
        ranges,
        out -> {
          PointBuckets buckets = new PointBuckets(exchange);
          long shared = buckets.matched();
          Keys points = buckets.ownPoints(bucket);
          ByteBuffer ranks = ByteBuffer.wrap(exchange.batches.read(Way.IN, Round.RANKS, bucket));
          if (ranks.remaining() != points.rows() * Ranks.BYTES) {
            throw exchange.breach("it has not sent one rank for each point");
          }
          exchange.sort(
              points,
              own -> {
                int rank = ranks.getInt();
                if (rank == Ranks.NONE) {
                  return;
                }
                checkRanks(rank >= 0 && rank < shared);
                Slice both = own.key();
                out.append(
                    (int) (rank / rangeSize(shared)),
                    RowKeys.of(
                            Slice.of(
                                both.array, both.offset + POINT_BYTES, both.length - POINT_BYTES))
                        .withPlaces(rank));
              });
        });
  }

  private long rangeSize(long shared) {
    return shared / ranges + 1;
  }

  private void checkRanks(boolean hold) {
    if (!hold) {
      throw exchange.breach("its ranks do not name each shared key once");
    }
  }

  /** Checks that a range has each of its ranks once, hashes its keys, and partitions them. */
  void order(int range) throws IOException {
    int partitions = exchange.run.manifest().partitions().size();
    exchange.write(
        Sieve.folder(exchange.run),
        SHARED + range,
        partitions,
        out -> {
          long shared = new PointBuckets(exchange).matched();
          long first = Math.min(shared, range * rangeSize(shared));
          Keys ranked = exchange.read(exchange.blinded, RANKED, ranges, range);
          checkRanks(ranked.rows() == Math.min(shared - first, rangeSize(shared)));
          MessageDigest sha256 = Digest.sha256();
          Bytes sized = new Bytes();
          long[] next = {first};
          KeySort.sort(
              ranked,
              (one, row, other, otherRow) -> Long.compare(one.places[row], other.places[otherRow]),
              exchange.attempt.memory() / 2,
              exchange.attempt.staging().folder(),
              row -> {
                checkRanks(row.place() == next[0]++);
                sized.clear().putVarint(row.key().length).put(row.key());
                sha256.update(sized.array, 0, sized.length);
                out.append(CityHash32.partition(row.key(), partitions), row.rows(), row.row());
              });
          exchange.blinded.put(DIGEST + range, file -> file.write(sha256.digest()));
        });
  }

  /** A hash of all the keys in the order of their ranks. It must never cross as it is. */
  byte[] digest() throws IOException {
    MessageDigest sha256 = Digest.sha256();
    for (int range = 0; range < ranges; range++) {
      sha256.update(exchange.blinded.bytes(DIGEST + range));
    }
    return sha256.digest();
  }

  Keys of(int partition) throws IOException {
    return exchange.read(Sieve.folder(exchange.run), SHARED, ranges, partition);
  }
}
