package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.join.KeyReader;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.records.Rows;
import dev.tenon.records.storage.InputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads all that a join over sources has been given so far, before that join replaces an earlier
 * output.
 */
final class SourceCheck {
  private SourceCheck() {}

  static void run(Run run, TaskContext context) throws IOException {
    JoinSpec spec = run.manifest().options();
    Layout layout = run.read(run.layoutFile(), Layout.class);
    List<Path> places = run.output().places(run.storage());
    long count = 0;
    for (Side side : Side.values()) {
      Supply supply = new Supply(context, run.manifest(), side);
      KeyReader reader = new KeyReader(spec, side);
      for (int number = 0; number < supply.size(); ) {
        for (Publication publication : supply.from(number)) {
          number++;
          if (publication.path() == null) {
            continue;
          }
          InputFile file = supply.file(run.storage(), publication);
          OwnInput.refuse(run.storage(), List.of(file), places, run.output().folder());
          try (Rows rows = reader.open(run.storage(), file, layout.shape(side))) {
            while (rows.next()) {
              reader.accept(rows);
              context.progress((double) number / supply.size(), ++count);
            }
          }
        }
      }
    }
  }
}
