package dev.tenon.peer.task;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.TenonException;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.KeySupplier;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Share;
import dev.tenon.peer.mail.Ending;
import dev.tenon.peer.mail.KeySpan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.psi.Ranks;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * At a follower: the leader's keys, as the peer port has stored them. Their rows stay with the
 * peer.
 */
final class PeerKeys implements KeySupplier {
  private static final String HERE = "The peer's partition";

  private final JoinAttempt attempt;
  private final Mailbox mailbox;
  private final int partition;
  private final boolean grows;

  /** The number after that of the last span, once that has been seen. */
  private int end = Integer.MAX_VALUE;

  PeerKeys(JoinAttempt attempt, int partition, boolean grows) {
    this.attempt = attempt;
    this.partition = partition;
    this.grows = grows;
    mailbox = PartyRole.mailbox(attempt.run);
  }

  /** The peer has judged which rows are late, so its word alone is the watermark. */
  @Override
  public InputState readOn(InputState from) throws IOException {
    List<InputState.Live> live = new ArrayList<>(from.live());
    long declared = from.declared();
    long rows = from.rows();
    TimeSpan times = TimeSpan.EMPTY;
    // The span before the new ones may have been the last.
    int number = Math.max(0, from.next() - 1);
    for (KeySpan span : mailbox.spans(partition, number)) {
      if (number >= from.next()) {
        declared = Math.max(declared, span.watermark());
        rows += span.rows();
        times = times.plus(span.times());
        for (String file : span.files()) {
          live.add(
              new InputState.Live(
                  new InputState.Taken(
                      number, new InputFile(file, 0, 0), Share.ALL, span.first(), null),
                  span.rows(),
                  span.times(),
                  span.lastKey(),
                  List.of()));
        }
      }
      number++;
      end = span.last() ? number : end;
    }
    // Checkpoints do not carry the times, so they are known only where one step reads all.
    return new InputState(
        number,
        rows,
        declared,
        ScanSummary.valid(rows, grows ? TimeSpan.EMPTY : times),
        live,
        null);
  }

  @Override
  public boolean ended(InputState read) {
    return read.next() >= end;
  }

  @Override
  public Keys keys(InputState read) throws IOException {
    List<Segment.Ref> files =
        read.live().stream().map(file -> new Segment.Ref(file.taken().file().path(), 0)).toList();
    List<Segment> segments = Segment.readAll(mailbox.storage(), mailbox.folder(), files);
    Keys received =
        new Keys(
            mailbox.storage(),
            IntStream.range(0, files.size())
                .mapToObj(at -> segments.get(at).from(read.live().get(at).taken().base()))
                .toList());
    return attempt.plan.link().isPrivate() ? Ranks.toKeys(attempt, partition, received) : received;
  }

  @Override
  public RowStore rows(InputState read) {
    return new RowStore(
        mailbox.storage(), mailbox.folder(), new TreeMap<>(), attempt.access(Side.LEADER));
  }

  /**
   * The refusal speaks of the peer's own keys only, so a peer that has sent them may hear all of
   * it.
   */
  @Override
  public void check(InputState read, Keys keys) throws IOException {
    try {
      attempt.check(keys, row -> HERE + ", row " + row);
    } catch (TenonException e) {
      if (e.code() == ErrorCode.BAD_INPUT && !attempt.plan.link().isPrivate()) {
        Failure failure = Failure.of(e);
        new Notices(attempt.context.state(), attempt.context.job())
            .ending()
            .set(
                new Ending(
                    failure,
                    Ending.Origin.HERE,
                    "it refused this party's keys: "
                        + failure.message().replace(HERE, "a partition")));
      }
      throw e;
    }
  }

  @Override
  public void retire(InputState read, InputState kept) throws IOException {
    // Without steps, another attempt starts over, and the report looks at the keys once more.
    for (InputState.Taken taken : grows ? read.retiredBy(kept) : List.<InputState.Taken>of()) {
      mailbox.storage().delete(mailbox.folder().resolve(taken.file().path()));
    }
  }
}
