package dev.tenon.peer;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.peer.mail.KeySpan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Terms;
import dev.tenon.peer.proto.FinishPartitionResponse;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.peer.proto.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stores what the peer sends, before answering it. It remembers how far each partition is, and
 * looks for files beyond that, since another master may have stored them.
 */
final class Inbox {
  final Mailbox mailbox;
  final Terms terms;
  private final Party party;
  private final Map<Integer, Tail> tails = new HashMap<>();

  /** Whether the output is known to hold no blocks of an earlier run. */
  private volatile boolean replaced;

  private volatile @Nullable BlockFolder blockFolder;

  private static final class Tail {
    KeySpan span = KeySpan.NONE;
    int spans;
    int metas;
    int blocks;
  }

  Inbox(Party party, Mailbox mailbox, Terms terms) {
    this.party = party;
    this.mailbox = mailbox;
    this.terms = terms;
  }

  /** This party's own meta of a block, which exists once the block is written. */
  Path metaFile(int partition, int block) {
    BlockName name = new BlockName(party.name, partition, block);
    if (blockFolder == null) {
      // A source's first rows settle the format, and so the folder.
      List<BlockFolder> both = Plans.output(party.plan).blockFolders();
      blockFolder =
          both.stream()
              .filter(folder -> mailbox.storage().exists(folder.meta(name)))
              .findFirst()
              .orElse(null);
      return requireNonNullElse(blockFolder, both.get(0)).meta(name);
    }
    return blockFolder.meta(name);
  }

  private boolean hasBlock(int partition, int block) {
    replaced = replaced || !mailbox.awaitsReplacement();
    return replaced && mailbox.storage().exists(metaFile(partition, block));
  }

  int blocksFrom(int partition, int known) {
    int blocks = known;
    while (hasBlock(partition, blocks)) {
      blocks++;
    }
    return blocks;
  }

  private Tail tail(int partition) throws IOException {
    Tail tail = tails.computeIfAbsent(partition, number -> new Tail());
    for (KeySpan span : mailbox.spans(partition, tail.spans)) {
      tail.span = span;
      tail.spans++;
    }
    if (party.side == Side.LEADER) {
      // In this order, since a received meta is deleted once its block is written.
      while (mailbox.hasMeta(partition, tail.metas) || hasBlock(partition, tail.metas)) {
        tail.metas++;
      }
      tail.blocks = blocksFrom(partition, tail.blocks);
    }
    return tail;
  }

  private long next(Tail tail) {
    return party.side.pick((long) tail.metas, tail.span.end());
  }

  private long dumped(Tail tail) {
    return party.side.pick((long) tail.blocks, tail.span.end()) - 1;
  }

  private boolean finished(int partition, Tail tail) throws IOException {
    return mailbox.has(Mailbox.Mark.WRITTEN)
        || (party.side == Side.FOLLOWER
            ? tail.span.last()
            : mailbox.blocks(partition).equals(Optional.of(tail.blocks)));
  }

  StartPartitionResponse start(int partition) throws IOException {
    Tail tail = tail(partition);
    if (finished(partition, tail)) {
      // A crash may have come between storing the end and telling the task.
      party.arrived(partition);
      return StartPartitionResponse.newBuilder().setFinished(true).build();
    }
    return StartPartitionResponse.newBuilder()
        .setNextIndex(next(tail))
        .setDumpedIndex(dumped(tail))
        .build();
  }

  FinishPartitionResponse finish(int partition, long censored) throws IOException {
    Tail tail = tail(partition);
    if (!finished(partition, tail)
        && (party.side == Side.FOLLOWER
            || (tail.span.last() && mailbox.blocks(partition).isEmpty()))) {
      mailbox.mark(Mailbox.Mark.RECEIVED);
      if (party.side == Side.FOLLOWER) {
        mailbox.post(partition, tail.spans, tail.span.closing());
      } else {
        mailbox.setCensored(partition, censored);
        mailbox.setBlocks(partition, tail.metas);
      }
      party.arrived(partition);
    }
    return FinishPartitionResponse.newBuilder()
        .setFinished(finished(partition, tail(partition)))
        .setDumpedIndex(dumped(tail))
        .build();
  }

  SyncPartitionResponse take(int partition, PackedLiteExampleIds ids) throws IOException {
    Tail tail = tail(partition);
    if (party.side != Side.FOLLOWER || finished(partition, tail)) {
      throw CallAnswers.invalid("no keys are expected for partition " + partition);
    }
    if (ids.getBeginIndex() != tail.span.end()) {
      return answer(partition, false);
    }
    KeyBatch batch = new KeyBatch(party.plan, terms.hidesKeys(), ids);
    if (batch.rows() == 0 && batch.watermark() <= tail.span.watermark()) {
      party.arrived(partition);
      return answer(partition, true);
    }
    mailbox.mark(Mailbox.Mark.RECEIVED);
    List<String> files = batch.rows() == 0 ? List.of() : List.of(mailbox.store(batch::write));
    boolean stored =
        mailbox.post(
            partition,
            tail.spans,
            new KeySpan(
                files,
                0,
                tail.span.end(),
                batch.rows(),
                batch.times(),
                batch.lastKey(),
                Math.max(batch.watermark(), tail.span.watermark()),
                false));
    // A plain join has no use for keys before the last.
    if (terms.grows() || mailbox.peer().filter(Terms::grows).isPresent()) {
      party.arrived(partition);
    }
    return answer(partition, stored);
  }

  SyncPartitionResponse take(int partition, DataBlockMeta meta, ByteString bytes, ByteString hash)
      throws IOException {
    Tail tail = tail(partition);
    if (party.side != Side.LEADER
        || mailbox.has(Mailbox.Mark.WRITTEN)
        || mailbox.blocks(partition).isPresent()) {
      throw CallAnswers.invalid("no metas are expected for partition " + partition);
    }
    if (meta.getDataBlockIndex() != tail.metas) {
      return answer(partition, false);
    }
    Metas.check(meta, hash, new BlockName(party.name, partition, tail.metas), tail.span.end());
    mailbox.mark(Mailbox.Mark.RECEIVED);
    boolean stored = mailbox.postMeta(partition, tail.metas, bytes, hash);
    party.arrived(partition);
    return answer(partition, stored);
  }

  private SyncPartitionResponse answer(int partition, boolean taken) throws IOException {
    Tail tail = tail(partition);
    party.refusal = null;
    return SyncPartitionResponse.newBuilder()
        .setStatus(
            taken
                ? Verdict.getDefaultInstance()
                : WorkerService.verdict(
                    WorkerService.WRONG_INDEX, "the next index is " + next(tail)))
        .setNextIndex(next(tail))
        .setDumpedIndex(dumped(tail))
        .build();
  }
}
