package dev.tenon.rest;

import dev.tenon.api.Block;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the REST API needs of the modules that it does not see: the jobs' files. */
public interface Installation {

  /** Opens a file of a model, inside the roots. */
  InputStream openModelFile(String path) throws IOException;

  /** What a block's data file starts with. */
  Preview preview(String folder, Block block, int rows) throws IOException;

  /** Each row has a text for each column, or a null. */
  record Preview(String side, List<Column> columns, List<List<@Nullable String>> rows) {
    public record Column(String name, String type) {}
  }
}
