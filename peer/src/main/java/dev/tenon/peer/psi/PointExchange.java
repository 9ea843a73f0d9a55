package dev.tenon.peer.psi;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.TenonException;
import dev.tenon.engine.keys.KeySort;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.peer.mail.Batches;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.mail.Ending;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.proto.Round;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What one task of the intersection has at hand: the rounds' batches, work files, and a way to
 * refuse the peer.
 */
final class PointExchange {
  final JoinAttempt attempt;
  final Run run;
  final Batches batches;
  final Scratch blinded;
  private final Notices notices;

  /** Fills a key file. */
  interface Rows {
    void write(KeyWriter out) throws IOException;
  }

  PointExchange(JoinAttempt attempt) {
    this.attempt = attempt;
    run = attempt.run;
    batches = batchesOf(run);
    blinded = batches.blinded();
    notices = new Notices(attempt.context.state(), attempt.context.job());
  }

  static Batches batchesOf(Run run) {
    return new Batches(new Mailbox(run.storage(), run.folder()));
  }

  void send(Round round, int number, byte[] content) throws IOException {
    if (!batches.put(Way.OUT, round, number, content)) {
      throw new IllegalStateException(
          "Two attempts have made different batches for " + round + " " + number);
    }
    notices.posted().add(1);
  }

  /** Returns how to wait, unless all of the peer's round is here. */
  Optional<Pause> await(Round round, String what) throws IOException {
    String event = notices.event(Notices.WHOLE_JOIN);
    Map<String, Long> seen = Map.of(event, attempt.context.count(event));
    for (int number = batches.count(round) - 1; number >= 0; number--) {
      if (!batches.has(Way.IN, round, number)) {
        return Optional.of(new Pause(what, seen, 0));
      }
    }
    return Optional.empty();
  }

  /** Writes a key file of so many parts, unless it is there. */
  void write(Scratch folder, String name, int parts, Rows rows) throws IOException {
    if (!folder.has(name)) {
      folder.put(
          name,
          file -> {
            try (KeyWriter out = new KeyWriter(file, parts, attempt.memory() / 4)) {
              rows.write(out);
            }
          });
    }
  }

  /** One part of each of some numbered files. */
  Keys read(Scratch folder, String prefix, int files, int part) throws IOException {
    return Keys.of(
        run.storage(),
        folder.folder(),
        IntStream.range(0, files).mapToObj(file -> new Segment.Ref(prefix + file, part)).toList(),
        0);
  }

  void sort(Keys keys, KeySort.Sink sink) throws IOException {
    KeySort.sort(
        keys, KeySort.Order.ofKeys(), attempt.memory() / 2, attempt.staging().folder(), sink);
  }

  /** Holds a batch of points or tags to its form. */
  byte[] received(Round round, int bucket, int width) throws IOException {
    byte[] values = batches.read(Way.IN, round, bucket);
    int buckets = batches.buckets();
    for (int at = 0; at < values.length; at += width) {
      if (Batches.bucketOf(values, at, buckets) != bucket
          || (at > 0
              && Arrays.compareUnsigned(values, at - width, at, values, at, at + width) >= 0)) {
        throw breach("its " + word(round) + " are out of order, or repeat");
      }
    }
    return values;
  }

  /** Refuses a round that has not one value of this width for each key. */
  void checkCount(Round round, int width, long keys) throws IOException {
    long count = 0;
    for (int bucket = batches.buckets() - 1; bucket >= 0; bucket--) {
      long size = batches.size(Way.IN, round, bucket);
      if (size % width != 0) {
        throw breach("its " + word(round) + " are not " + width + " bytes long");
      }
      count += size / width;
    }
    if (count != keys) {
      throw breach(
          String.format(Locale.ROOT, "it sent %,d %s for %,d keys", count, word(round), keys));
    }
  }

  private static String word(Round round) {
    return round.name().toLowerCase(Locale.ROOT);
  }

  TenonException breach(String how) {
    return fail(Ending.ofBreach(how));
  }

  TenonException stop(String message, String toPeer) {
    return fail(new Ending(new Failure(ErrorCode.UNMET, message), Ending.Origin.HERE, toPeer));
  }

  private TenonException fail(Ending ending) {
    notices.ending().set(ending);
    return requireNonNull(ending.failure()).toException();
  }
}
