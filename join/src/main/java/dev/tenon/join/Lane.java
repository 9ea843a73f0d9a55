package dev.tenon.join;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.Bytes;
import dev.tenon.records.Composer;
import dev.tenon.records.Slice;
import java.io.IOException;

/** How one side's rows get into blocks of their own. */
public final class Lane {
  private static final byte[] CRLF = {'\r', '\n'};

  final Composer composer;
  private final Payloads payloads;
  private final boolean verbatim;
  private final boolean csv;
  private final Bytes row = new Bytes();

  public Lane(JoinSpec spec, Layout layout, Side side, Payloads payloads, boolean marked) {
    Format format = layout.outFormat(spec, side);
    this.payloads = payloads;
    composer = new Composer(format, layout.projection(spec, side, marked), null, marked);
    verbatim = !marked && format == layout.shape(side).format();
    csv = format == Format.CSV;
  }

  public Slice header() {
    return composer.header();
  }

  public void write(KeyRow key, boolean pair, Bytes out) throws IOException {
    if (verbatim) {
      payloads.copy(key, out);
      if (csv) {
        out.put(CRLF);
      }
    } else {
      payloads.copy(key, row.clear());
      composer.write(row, null, pair, out);
    }
  }
}
