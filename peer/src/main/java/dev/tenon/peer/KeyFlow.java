package dev.tenon.peer;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Parcel;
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
  private final List<Parcel> parcels = new ArrayList<>();
  private int sent;

  KeyFlow(Party party, Mailbox mailbox, int partition, boolean toTenon) {
    this.party = party;
    this.mailbox = mailbox;
    this.partition = partition;
    this.toTenon = toTenon;
  }

  @Override
  public boolean round(Line line) throws IOException {
    parcels.addAll(mailbox.parcels(partition, parcels.size()));
    // Fedlearner forgets its last keys when it restarts, so it is asked each time.
    if (parcels.isEmpty() || (toTenon && sent == parcels.size())) {
      return false;
    }
    StartPartitionResponse start = line.start(partition);
    Parcel tail = parcels.get(parcels.size() - 1);
    Flow.checkStart(start, mailbox, partition, tail.end(), tail.last());
    if (start.getFinished()) {
      return true;
    }
    long from = start.getNextIndex();
    KeyCursor cursor =
        mailbox.keys(parcels.stream().filter(parcel -> parcel.end() > from).toList()).open();
    if (parcels.stream().anyMatch(parcel -> parcel.first() < from && parcel.end() > from)) {
      while (cursor.next() && cursor.row.index < from - 1) {}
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
      return line.finish(partition).getFinished();
    }
    if (toTenon && tail.watermark() > Long.MIN_VALUE) {
      send(
          line,
          PackedLiteExampleIds.newBuilder()
              .setPartitionId(partition)
              .setBeginIndex(tail.end())
              .setWatermark(tail.watermark()));
    }
    sent = parcels.size();
    return false;
  }

  private static void send(Line line, PackedLiteExampleIds.Builder batch) throws IOException {
    line.sync(SyncContent.newBuilder().setPackedLiteExampleIds(batch), new byte[0]);
  }
}
