package dev.tenon.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.match.Rule;
import dev.tenon.records.Bytes;
import dev.tenon.records.Composer;
import dev.tenon.records.Slice;
import dev.tenon.records.Times;
import dev.tenon.records.block.BlockWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns pairs and negatives into the records of blocks. */
public final class PairWriter {

  private final JoinSpec spec;
  private final Layout layout;
  private final Rule rule;
  private final Slice id = new Slice();
  private final Payloads leaders;
  private final Payloads followers;

  /** One per output side. */
  private final List<Composer> composers;

  /** Null where another party writes the leader's blocks. */
  private final @Nullable Lane leaderLane;

  private final Lane followerLane;
  private final Bytes leaderRow = new Bytes();
  private final Bytes followerRow = new Bytes();

  /** Takes what {@link #prefetch} reads, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  public PairWriter(JoinSpec spec, Layout layout, Payloads leaders, Payloads followers) {
    this.spec = spec;
    this.layout = layout;
    this.rule = Rule.of(spec);
    this.leaders = leaders;
    this.followers = followers;
    leaderLane =
        Side.LEADER.remote(spec)
            ? null
            : new Lane(spec, layout, Side.LEADER, leaders, Layout.marked(spec));
    followerLane = new Lane(spec, layout, Side.FOLLOWER, followers, Layout.marked(spec));
    composers =
        spec.merge()
            ? List.of(
                new Composer(
                    layout.outFormat(spec, Side.LEADER),
                    layout.projection(spec, Side.LEADER),
                    layout.projection(spec, Side.FOLLOWER),
                    Layout.marked(spec)))
            : leaderLane == null
                ? List.of(followerLane.composer)
                : List.of(leaderLane.composer, followerLane.composer);
  }

  public BlockWriter.Settings settings() {
    return new BlockWriter.Settings(
        composers.stream().map(Composer::header).toList(),
        spec.compression(),
        Layout.marked(spec),
        spec.blockRows(),
        spec.blockBytes());
  }

  /** Brings the rows of the next pairs into the cache, all at once. */
  void prefetch(KeyRow[] leaderRows, @Nullable KeyRow[] followerRows, int count)
      throws IOException {
    int sum = 0;
    for (int at = 0; at < count; at++) {
      KeyRow follower = followerRows[at];
      sum +=
          (leaderLane == null ? 0 : leaders.prefetch(leaderRows[at]))
              + (follower == null ? 0 : followers.prefetch(follower));
    }
    fetched += sum;
  }

  /** Writes a pair or, with no follower, a negative. Says whether that closed a block. */
  boolean write(KeyRow leader, @Nullable KeyRow follower, BlockWriter blocks) throws IOException {
    blocks.beginRow();
    boolean pair = follower != null;
    if (spec.merge()) {
      leaders.copy(leader, leaderRow.clear());
      if (follower != null) {
        followers.copy(follower, followerRow.clear());
      }
      composers.get(0).write(leaderRow, pair ? followerRow : null, pair, blocks.buffer(0));
    } else {
      if (leaderLane != null) {
        leaderLane.write(leader, pair, blocks.buffer(0));
      }
      Bytes out = blocks.buffer(leaderLane == null ? 0 : 1);
      if (follower != null) {
        followerLane.write(follower, true, out);
      } else {
        writeStandIn(leader, out);
      }
    }
    return blocks.endRow(
        idOf(leader, rule, id), leader.index, (follower == null ? leader : follower).stamp, pair);
  }

  /** A row's id in a meta is the first key that it has. */
  public static Slice idOf(KeyRow row, Rule rule, Slice view) {
    Slice id = rule.key(row.key, 0, view);
    for (int key = 1; id.length == 0; key++) {
      id = rule.key(row.key, key, view);
    }
    return id;
  }

  /** The follower's record of a negative: the leader's key and time, and the label 0. */
  private void writeStandIn(KeyRow leader, Bytes out) throws IOException {
    Map<String, Slice> values = new LinkedHashMap<>();
    values.put("label", Bytes.of("0"));
    if (leader.stamp != Times.NONE) {
      values.put(Side.FOLLOWER.time(spec), new Bytes().putDecimal(leader.stamp));
    }
    for (int number = 0; number < rule.keys(); number++) {
      List<String> columns = number == 0 ? Side.FOLLOWER.key(spec) : spec.orKeys().get(number - 1);
      Slice key = rule.key(leader.key, number, new Slice());
      List<Slice> parts = key.length == 0 ? List.of() : KeyParts.split(key, columns.size());
      for (int at = 0; at < parts.size(); at++) {
        values.put(columns.get(at), parts.get(at));
      }
    }
    layout.follower().makeRow(values, followerRow.clear());
    followerLane.composer.write(followerRow, null, false, out);
  }

  public void checkInputsUnchanged() throws IOException {
    leaders.checkUnchanged();
    followers.checkUnchanged();
  }
}
