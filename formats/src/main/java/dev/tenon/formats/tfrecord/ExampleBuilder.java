package dev.tenon.formats.tfrecord;

import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.storage.bytes.Bytes;
import java.util.zip.CRC32C;

/** Makes a record of entries as {@link FeatureCursor#copyTo} writes them. */
final class ExampleBuilder implements RecordFormat.RecordBuilder {
  private final Bytes entries = new Bytes();
  private final Bytes features = new Bytes();
  private final Bytes lists = new Bytes();
  private final Wire entry = new Wire();
  private final CRC32C crc = new CRC32C();

  @Override
  public Bytes begin(Bytes out) {
    return entries.clear();
  }

  @Override
  public void end(Bytes out) {
    int begin = TfRecord.begin(out);
    if (hasLists()) {
      features.clear();
      lists.clear();
      for (entry.reset(entries.array, 0, entries.length); entry.next(); ) {
        int length = entry.position - entry.from;
        (entry.tag == Wire.FIELD_1 ? features : lists)
            .put(Wire.FIELD_1)
            .putVarint(length)
            .put(entries.array, entry.from, length);
      }
      out.put(Wire.FIELD_1).putVarint(features.length).put(features);
      out.put(Wire.FIELD_2).putVarint(lists.length).put(lists);
    } else {
      out.put(Wire.FIELD_1).putVarint(entries.length).put(entries);
    }
    TfRecord.end(out, begin, crc);
  }

  private boolean hasLists() {
    for (entry.reset(entries.array, 0, entries.length); entry.next(); ) {
      if (entry.tag == Wire.FIELD_2) {
        return true;
      }
    }
    return false;
  }
}
