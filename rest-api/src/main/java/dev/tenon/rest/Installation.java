package dev.tenon.rest;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the REST API needs of the modules that it does not see: the jobs' files, and the
 * descriptions of their options.
 */
public interface Installation {

  /** Opens a file of a model, inside the roots. */
  InputStream openModelFile(String path) throws IOException;

  /** What a block's data file starts with. */
  Preview preview(String folder, Block block, int rows) throws IOException;

  /** The options of a job type in the order of its help; none for one that has no form. */
  List<SpecField> fields(String type);

  /** Each row has a text for each column, or a null. */
  record Preview(String side, List<Column> columns, List<List<@Nullable String>> rows) {
    public record Column(String name, String type) {}
  }

  /**
   * One option, under the name that it has where all stand side by side in a spec.
   *
   * @param usual its default, as the spec has it
   */
  record SpecField(
      String name, String flag, String description, Kind kind, List<String> choices, Json usual) {
    /**
     * A span is in milliseconds and a size in bytes. Names are typed with commas, and lines one
     * below the other.
     */
    public enum Kind {
      TEXT,
      NUMBER,
      SWITCH,
      CHOICE,
      SPAN,
      SIZE,
      NAMES,
      LINES,
      LINES_OF_NAMES,
      PAIRS
    }
  }
}
