package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;

/**
 * Shares rows out among the parts of scratch files.
 *
 * @param memory is what the buffers of one file may take
 * @param keepAlive is called for each batch, and may throw to stop the work
 */
public record Splitter(Scratch.Staging staging, long memory, Runnable keepAlive) {
  /** One such file. */
  public record Parts(Storage storage, Path file, int count) implements Closeable {
    public Keys part(int number) throws IOException {
      return Keys.of(storage, file, number);
    }

    /** Returns a segment for each part. */
    public Keys all() throws IOException {
      List<Segment> segments = new ArrayList<>();
      for (int part = 0; part < count; part++) {
        segments.addAll(part(part).segments());
      }
      return new Keys(storage, segments);
    }

    @Override
    public void close() throws IOException {
      storage.delete(file);
    }
  }

  public void each(Keys rows, IOConsumer<Keyed> taker) throws IOException {
    Keyed.Cursor cursor = rows.batches();
    for (Keyed batch; (batch = cursor.next()) != null; keepAlive.run()) {
      taker.accept(batch);
    }
  }

  public Parts write(int parts, IOConsumer<BatchFileWriter> filler) throws IOException {
    Path file = staging.newFile();
    try (BatchFileWriter out = new BatchFileWriter(staging.storage().create(file), parts, memory)) {
      filler.accept(out);
    }
    return new Parts(staging.storage(), file, parts);
  }

  /** The function gives the part of each row of a batch. */
  public Parts split(Keys rows, int parts, Function<Keyed, int[]> partsOf) throws IOException {
    return write(parts, out -> each(rows, batch -> out.add(0, partsOf.apply(batch), batch)));
  }
}
