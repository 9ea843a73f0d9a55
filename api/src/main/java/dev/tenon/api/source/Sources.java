package dev.tenon.api.source;

import dev.tenon.api.Page;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sources of a cluster. Every call is safe to repeat. Tenon implements this interface and adds
 * to it.
 */
public interface Sources {
  enum Track {
    SYNC,
    JOIN
  }

  /** What a task parks on to hear of a source's next change. */
  static String event(String source) {
    return "source/" + source;
  }

  /** The holder that stands for a job. It lives as long as the job runs, on whichever worker. */
  static String holder(long job) {
    return "job:" + job;
  }

  /** With the same settings again, this changes nothing. With others it is refused. */
  SourceView create(SourceSpec spec);

  SourceView show(String name);

  Page<SourceView> list(@Nullable String after, int limit);

  /**
   * A path that was published before is refused or, with {@code dedup}, skipped. Returns false if
   * it was skipped.
   */
  boolean publish(String name, Publication publication, boolean dedup);

  /** Up to a page of the publications, in order, from this number on. They count from 0. */
  List<Publication> publications(String name, long from);

  /**
   * Takes a file back, unless a block may depend on it. Its number then stands for a publication
   * with no file that promises nothing, and its path may be published again.
   */
  SourceView withdraw(String name, String path);

  /** Ends the raw data of one partition or, with null, of all. */
  SourceView finish(String name, @Nullable Integer partition);

  /** Forgets the source. Its files stay, and joins over it fail. */
  void delete(String name);

  /**
   * Takes a partition on a track: the named one or, with null, the one that this holder has or else
   * the lowest free one. Returns -1 if none is left. A holder is a worker's name or {@link
   * #holder}; a dead one's partition is free.
   */
  int allocate(String name, Track track, String holder, @Nullable Integer partition);

  /** Ends a track, for its holder only. Sync needs the raw data finished, and join needs sync. */
  SourceView complete(String name, Track track, String holder, int partition);
}
