package dev.tenon.peer;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.tenon.engine.keys.KeySeeker;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.mail.RowsHash;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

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
  private @Nullable KeySeeker ranks;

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
      DataBlockMeta own =
          MetaFile.read(inbox.mailbox.storage(), inbox.metaFile(partition, (int) next));
      DataBlockMeta meta = inbox.terms.hidesKeys() ? underRanks(own) : own;
      dumped =
          line.sync(
                  SyncContent.newBuilder().setDataBlockMeta(meta.toByteString()), RowsHash.of(meta))
              .getDumpedIndex();
    }
    finished =
        finished
            || (ended && line.finish(partition, inbox.mailbox.censored(partition)).getFinished());
    int now =
        finished ? Notices.ALL_WRITTEN : (int) Math.max(written, Math.min(blocks - 1, dumped) + 1);
    if (now > written) {
      party.notices.written(partition).set(now);
      party.arrived(partition);
      written = now;
    }
    return finished;
  }

  /** Puts in place of each key what the leader has sent for that row. */
  private DataBlockMeta underRanks(DataBlockMeta own) throws IOException {
    if (ranks == null) {
      // A private follower writes no block before all of the partition's rows have come.
      ranks = new KeySeeker(inbox.mailbox.keys(inbox.mailbox.spans(partition, 0)));
    }
    DataBlockMeta.Builder meta = own.toBuilder().clearExampleIds();
    for (int row = 0; row < own.getIndicesCount(); row++) {
      Slice rank = requireNonNull(ranks.seek(own.getIndices(row))).key();
      meta.addExampleIds(ByteString.copyFrom(rank.array, rank.offset, rank.length));
    }
    return meta.build();
  }
}
