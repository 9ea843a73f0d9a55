package dev.tenon.formats.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MetaTextTest {
  @Test
  void printsWhatProtobufPrints() throws IOException {
    MetaText text = new MetaText(true, true);
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      BlockName name = new BlockName("ds", random.nextInt(3), random.nextInt(3));
      DataBlockMeta.Builder meta = DataBlockMeta.newBuilder();
      List<Long> times = new ArrayList<>();
      for (long index = random.nextInt(2), rows = 1L + random.nextInt(5);
          rows > 0;
          rows--, index += random.nextInt(1 << 30)) {
        byte[] id = new byte[random.nextInt(40)];
        random.nextBytes(id);
        // Protobuf's Java printer has names for four control characters that its C++ one writes in
        // octal.
        for (int at = 0; at < id.length; at++) {
          id[at] = id[at] == 7 || id[at] == 8 || id[at] == 11 || id[at] == 12 ? 1 : id[at];
        }
        times.add(random.nextLong(-5, 5));
        boolean pair = random.nextBoolean();
        text.add(
            new MetaRows(
                Spans.gather(1, only -> new Bytes().put(id)),
                new long[] {index},
                new long[] {times.get(times.size() - 1)},
                new int[] {pair ? 0 : -1}),
            0,
            1);
        meta.addExampleIds(ByteString.copyFrom(id))
            .addIndices(index)
            .addJoined(pair ? 1 : 0)
            .setLeaderEndIndex(index);
      }
      meta.setBlockId(name.id(Collections.min(times), Collections.max(times)))
          .setStartTime(Collections.min(times))
          .setEndTime(Collections.max(times))
          .setPartitionId(name.partition())
          .setDataBlockIndex(name.number())
          .setLeaderStartIndex(meta.getIndices(0))
          .getJoinerStatsInfoBuilder()
          .setActualCumJoinNum(9);
      assertThat(new String(TfRecord.unframe(text.finish(name, 9).copy()), UTF_8))
          .isEqualTo(TextFormat.printer().printToString(meta));
    }
  }
}
