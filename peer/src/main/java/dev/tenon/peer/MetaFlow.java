package dev.tenon.peer;

import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.mail.RowsHash;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.records.block.MetaFile;
import dev.tenon.records.proto.DataBlockMeta;
import java.io.IOException;

/**
 * The follower's metas, straight from its output. The answers say how many blocks the leader has
 * written.
 */
final class MetaFlow implements Flow {
  private final Party party;
  private final Inbox inbox;
  private final int partition;
  private int blocks;
  private int written;

  MetaFlow(Party party, Inbox inbox, int partition) {
    this.party = party;
    this.inbox = inbox;
    this.partition = partition;
  }

  @Override
  public boolean round(Line line) throws IOException {
    // The end is read first, so that no block can come after those counted.
    boolean ended = inbox.mailbox.blocks(partition).isPresent();
    blocks = inbox.blocksFrom(partition, blocks);
    if (written == blocks && !ended) {
      return false;
    }
    // A leader that is ready has written everything, and Fedlearner's workers are then gone.
    StartPartitionResponse start =
        party.peerReady
            ? StartPartitionResponse.newBuilder().setFinished(true).build()
            : line.start(partition);
    Flow.checkStart(start, inbox.mailbox, partition, blocks, ended);
    boolean finished = start.getFinished();
    long dumped = start.getDumpedIndex();
    for (long next = finished ? blocks : start.getNextIndex(); next < blocks; next++) {
      DataBlockMeta meta =
          MetaFile.read(inbox.mailbox.storage(), inbox.metaFile(partition, (int) next));
      dumped =
          line.sync(
                  SyncContent.newBuilder().setDataBlockMeta(meta.toByteString()), RowsHash.of(meta))
              .getDumpedIndex();
    }
    finished = finished || (ended && line.finish(partition).getFinished());
    int now =
        finished ? Notices.ALL_WRITTEN : (int) Math.max(written, Math.min(blocks - 1, dumped) + 1);
    if (now > written) {
      party.notices.written(partition).set(now);
      party.arrived(partition);
      written = now;
    }
    return finished;
  }
}
