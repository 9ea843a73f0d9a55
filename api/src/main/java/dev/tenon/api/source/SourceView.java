package dev.tenon.api.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source as it stands.
 *
 * @param id differs from that of any earlier source of the name
 * @param publications how many there have been
 * @param closing it has been told to finish, and its watched folder is being read to the end
 */
public record SourceView(
    SourceSpec spec,
    String id,
    long publications,
    boolean closing,
    List<Partition> partitions,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Publication> withdrawn) {

  public SourceView {
    withdrawn = withdrawn == null ? List.of() : withdrawn;
  }

  /**
   * One partition's manifest.
   *
   * @param finished no file will be added
   */
  public record Partition(
      int partition,
      long files,
      @Nullable Long latestTimestamp,
      @Nullable Long completeThrough,
      boolean finished,
      Track sync,
      Track join) {}

  /** Free is unsynced or unjoined, held is syncing or joining, and done is synced or joined. */
  public record Track(Step step, @Nullable String holder) {
    public static final Track FREE = new Track(Step.FREE, null);
  }

  public enum Step {
    FREE,
    HELD,
    DONE
  }

  public boolean finished() {
    return partitions.stream().allMatch(Partition::finished);
  }
}
