package dev.tenon.peer;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;

/** What this party sends of one partition. Each round starts where the peer says that it stands. */
interface Flow {
  /** Sends what there is, and says whether the peer has confirmed the partition's end. */
  boolean round(Line line) throws IOException;

  static long within(long index, long end) {
    if (index < 0 || index > end) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The peer asks for index "
              + index
              + " where this party has "
              + end
              + "; run both parties again with --overwrite.");
    }
    return index;
  }
}
