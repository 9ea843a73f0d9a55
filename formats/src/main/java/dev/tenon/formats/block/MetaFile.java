package dev.tenon.formats.block;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;

/** Reads a {@code .meta} file, Fedlearner's too. */
public final class MetaFile {
  private static final String ID = "example_ids: \"";
  private static final String INDEX = "indices: ";
  private static final String MARK = "joined: ";

  private MetaFile() {}

  /**
   * Protobuf's parser takes seconds per million rows, so the three lines that each row has are
   * taken out before it runs.
   */
  public static DataBlockMeta read(Storage storage, Path file) throws IOException {
    byte[] bytes = TfRecord.unframe(storage.readAll(file));
    if (bytes == null) {
      throw badInput("%s is cut off or has a bad checksum.", file);
    }
    String text = new String(bytes, ISO_8859_1);
    DataBlockMeta.Builder meta = DataBlockMeta.newBuilder();
    StringBuilder rest = new StringBuilder();
    try {
      for (int at = 0, escape = text.indexOf('\\'); at < bytes.length; ) {
        int end = text.indexOf('\n', at);
        end = end < 0 ? bytes.length : end;
        if (text.startsWith(ID, at) && end - at > ID.length() && bytes[end - 1] == '"') {
          int from = at + ID.length();
          escape = escape >= 0 && escape < at ? text.indexOf('\\', at) : escape;
          meta.addExampleIds(
              escape >= 0 && escape < end
                  ? TextFormat.unescapeBytes(new String(bytes, from, end - 1 - from, UTF_8))
                  : ByteString.copyFrom(bytes, from, end - 1 - from));
        } else if (text.startsWith(INDEX, at)) {
          meta.addIndices(Long.parseLong(text, at + INDEX.length(), end, 10));
        } else if (text.startsWith(MARK, at)) {
          meta.addJoined(Long.parseLong(text, at + MARK.length(), end, 10));
        } else {
          rest.append(text, at, end).append('\n');
        }
        at = end + 1;
      }
      TextFormat.Parser.newBuilder().setAllowUnknownFields(true).build().merge(rest, meta);
    } catch (IOException | NumberFormatException e) {
      throw badInput("%s is no block meta: %s", file, e.getMessage());
    }
    return meta.build();
  }

  public static int rows(DataBlockMeta meta) {
    return Math.max(meta.getExampleIdsCount(), (int) meta.getRows());
  }
}
