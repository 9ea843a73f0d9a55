package dev.tenon.peer;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.peer.mail.KeySpan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The leader's keys, straight from its key files. One batch is under way at a time, and the peer
 * stores it before it answers.
 */
final class KeyFlow implements Flow {
  private final Party party;
  private final Mailbox mailbox;
  private final int partition;
  private final boolean toTenon;
  private final List<KeySpan> spans = new ArrayList<>();
  private int sent;

  KeyFlow(Party party, Mailbox mailbox, int partition, boolean toTenon) {
    this.party = party;
    this.mailbox = mailbox;
    this.partition = partition;
    this.toTenon = toTenon;
  }

  @Override
  public boolean round(Line line) throws IOException {
    spans.addAll(mailbox.spans(partition, spans.size()));
    // Fedlearner forgets its last keys when it restarts, so it is asked each time.
    if (spans.isEmpty() || (toTenon && sent == spans.size())) {
      return false;
    }
    StartPartitionResponse start = line.start(partition);
    KeySpan tail = spans.get(spans.size() - 1);
    Flow.checkStart(start, mailbox, partition, tail.end(), tail.last());
    if (start.getFinished()) {
      return true;
    }
    long from = start.getNextIndex();
    KeyCursor cursor =
        mailbox.keys(spans.stream().filter(span -> span.end() > from).toList()).open();
    if (spans.stream().anyMatch(span -> span.first() < from && span.end() > from)) {
      while (cursor.next() && cursor.index() < from - 1) {}
    }
    for (long next = from; next < tail.end(); party.refresh()) {
      PackedLiteExampleIds.Builder batch = KeyBatch.pack(cursor, partition, next);
      if (!party.runs() || batch.getExampleIdNum() == 0) {
        return false;
      }
      send(line, batch);
      next += batch.getExampleIdNum();
    }
    if (tail.last()) {
      return line.finish(partition, 0).getFinished();
    }
    if (toTenon && tail.watermark() > Long.MIN_VALUE) {
      send(
          line,
          PackedLiteExampleIds.newBuilder()
              .setPartitionId(partition)
              .setBeginIndex(tail.end())
              .setWatermark(tail.watermark()));
    }
    sent = spans.size();
    return false;
  }

  private static void send(Line line, PackedLiteExampleIds.Builder batch) throws IOException {
    line.sync(SyncContent.newBuilder().setPackedLiteExampleIds(batch), new byte[0]);
  }
}
