package dev.tenon.peer.mail;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * The files of one party's run that stand for the other party. Each is written once, durably, so
 * any master or attempt can go on from them.
 *
 * @param folder the run's
 */
public record Mailbox(Storage storage, Path folder) {
  /** What has happened, and stays so. */
  public enum Mark {
    /** The input of a run that is to replace another has passed its checks. */
    CHECKED,
    PROCESSING,
    /** Something of the peer's run is stored here. */
    RECEIVED,
    /** Every partition is written, and the follower has heard so from the leader. */
    WRITTEN,
    READY,
    FINISHED,
    /** The peer needs no more answers. */
    DONE,
    /**
     * The mark that {@link Output#REFUSED} names: a later run may replace this one while it has no
     * blocks.
     */
    REFUSED
  }

  /** A block's meta as the leader received it. The hash is empty from Fedlearner. */
  public record Received(DataBlockMeta meta, ByteString hash) {}

  /** Takes the keys of a span. */
  public interface KeyFile {
    void write(KeyWriter keys) throws IOException;
  }

  public void createFolder() throws IOException {
    storage.createFolders(mail());
  }

  /** Whether the blocks in the output are still those of an earlier run. */
  public boolean awaitsReplacement() {
    return storage.exists(folder.resolve(Output.REPLACING));
  }

  /** Until then the peer hears nothing of this run, and so keeps its own earlier output. */
  public boolean awaitsCheck() {
    return !has(Mark.CHECKED) && awaitsReplacement();
  }

  public boolean has(Mark mark) {
    return storage.exists(file(mark));
  }

  public void mark(Mark mark) throws IOException {
    if (!has(mark)) {
      storage.publish("", folder, file(mark));
    }
  }

  private Path file(Mark mark) {
    return folder.resolve(mark.name().toLowerCase(Locale.ROOT));
  }

  /** Whether a failure of the peer's has ended a job of this run. */
  public boolean heard(String failure) {
    return storage.exists(heardFile(failure));
  }

  public void setHeard(String failure) throws IOException {
    storage.publish("", folder, heardFile(failure));
  }

  private Path heardFile(String failure) {
    return folder.resolve("heard-" + UUID.nameUUIDFromBytes(failure.getBytes(UTF_8)));
  }

  /** Whether this run has begun to send a partition. */
  public boolean begun(int partition) {
    return storage.exists(mail().resolve(partition + ".begun"));
  }

  public void begin(int partition) throws IOException {
    if (!begun(partition)) {
      storage.publish("", mail(), mail().resolve(partition + ".begun"));
    }
  }

  public KeySpan span(int partition, int number) throws IOException {
    return storage.readJson(spanFile(partition, number), KeySpan.class).orElseThrow();
  }

  public Optional<Terms> peer() throws IOException {
    return storage.readJson(folder.resolve("peer.json"), Terms.class);
  }

  public void setPeer(Terms terms) throws IOException {
    storage.delete(folder.resolve("peer.json"));
    storage.publish(Json.of(terms).toString(), folder, folder.resolve("peer.json"));
  }

  /** The spans from a number on. */
  public List<KeySpan> spans(int partition, int from) throws IOException {
    List<KeySpan> spans = new ArrayList<>();
    for (Path file = spanFile(partition, from);
        storage.exists(file);
        file = spanFile(partition, from + spans.size())) {
      spans.add(span(partition, from + spans.size()));
    }
    return spans;
  }

  /** False if that number is taken. */
  public boolean post(int partition, int number, KeySpan span) throws IOException {
    return storage.publish(Json.of(span).toString(), mail(), spanFile(partition, number));
  }

  /** Writes a key file that no span names yet, and returns its name for one. */
  public String store(KeyFile content) throws IOException {
    Path file = mail().resolve(UUID.randomUUID() + ".keys");
    Path staged = mail().resolve(UUID.randomUUID() + ".tmp");
    try {
      try (KeyWriter keys = new KeyWriter(storage.create(staged), 1, 1 << 20)) {
        content.write(keys);
      }
      storage.force(staged);
      storage.publish(staged, file);
    } finally {
      storage.delete(staged);
    }
    return name(file);
  }

  public String name(Path keyFile) {
    return folder.relativize(keyFile).toString();
  }

  public Keys keys(List<KeySpan> spans) throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (KeySpan span : spans) {
      segments.addAll(
          Keys.of(
                  storage,
                  folder,
                  span.files().stream().map(file -> new Segment.Ref(file, span.part())).toList(),
                  span.first())
              .segments());
    }
    return new Keys(storage, segments);
  }

  public boolean hasMeta(int partition, int block) {
    return storage.exists(metaFile(partition, block));
  }

  /**
   * False if that block's is there. The file is the hash's length in one byte, the hash, and the
   * meta.
   */
  public boolean postMeta(int partition, int block, ByteString meta, ByteString hash)
      throws IOException {
    return storage.publish(
        new Bytes().put(hash.size()).put(hash).put(meta), mail(), metaFile(partition, block));
  }

  public Received meta(int partition, int block) throws IOException {
    byte[] file = storage.readAll(metaFile(partition, block));
    return new Received(
        DataBlockMeta.parser().parseFrom(file, 1 + file[0], file.length - 1 - file[0]),
        ByteString.copyFrom(file, 1, file[0]));
  }

  public void deleteMeta(int partition, int block) throws IOException {
    storage.delete(metaFile(partition, block));
  }

  /** How many blocks a partition has in all, once the follower has said so. */
  public Optional<Integer> blocks(int partition) throws IOException {
    return storage.readJson(mail().resolve(partition + ".blocks"), Integer.class);
  }

  /** How many of the leader's rows the follower has censored. It is set before the blocks are. */
  public long censored(int partition) throws IOException {
    return storage.readJson(mail().resolve(partition + ".censored"), Long.class).orElse(0L);
  }

  public void setCensored(int partition, long rows) throws IOException {
    if (rows > 0) {
      storage.publish(Long.toString(rows), mail(), mail().resolve(partition + ".censored"));
    }
  }

  public void setBlocks(int partition, int blocks) throws IOException {
    if (blocks(partition).isEmpty()) {
      storage.publish(Integer.toString(blocks), mail(), mail().resolve(partition + ".blocks"));
    }
  }

  private Path spanFile(int partition, int number) {
    return mail().resolve(partition + ".parcel-" + number);
  }

  private Path metaFile(int partition, int block) {
    return mail().resolve(partition + ".meta-" + block);
  }

  /** Inside the scratch folder, which goes when the join ends. */
  Path mail() {
    return folder.resolve(Output.SCRATCH).resolve("mail");
  }
}
