package dev.tenon.engine.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.formats.block.BlockName;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the unmatched follower keys among all the leader's, spelled a little differently or in
 * another partition.
 */
public final class Mismatch {
  /** One task searches, so where it must read the leader again it reads no more than this. */
  public static final int SEARCHED_RANGES = 16;

  private final BytesTable forms = new BytesTable(256, 4096);
  private final List<Sample> samples = new ArrayList<>();
  private final String other;
  private final LooseKeys loose;
  private final Map<String, String> causes = new TreeMap<>();
  private @Nullable String misplaced;

  private record Sample(Slice key, int partition) {}

  /** Messages call the other side by this name. The keys are those that a row tries in turn. */
  public Mismatch(String other, List<List<String>> keys) {
    loose = new LooseKeys(keys.stream().map(List::size).toList());
    this.other = other;
  }

  /** The keys are in Base64. */
  public void sample(int partition, List<String> unmatched) {
    for (String encoded : unmatched) {
      Slice key = new Bytes().put(Base64.getDecoder().decode(encoded));
      if (forms.add(loose.of(key)) == samples.size()) {
        samples.add(new Sample(key, partition));
      }
    }
  }

  /** Returns the sampled keys of all partitions but one. */
  public List<Slice> samplesBeside(int partition) {
    return samples.stream().filter(one -> one.partition != partition).map(Sample::key).toList();
  }

  public boolean hasSamples() {
    return !samples.isEmpty();
  }

  public void search(int partition, Keys leader) throws IOException {
    for (KeyCursor cursor = leader.open(); cursor.next(); ) {
      search(partition, cursor.key());
    }
  }

  public void search(int partition, Slice key) {
    int found = forms.find(loose.of(key));
    if (found != BytesTable.ABSENT) {
      explain(key, partition, samples.get(found));
    }
  }

  private void explain(Slice leader, int partition, Sample follower) {
    String ours = text(leader);
    List<Slice> values = loose.values(leader);
    List<Slice> theirs = loose.values(follower.key());
    int differing =
        IntStream.range(0, Math.min(values.size(), theirs.size()))
            .filter(at -> values.get(at).order(theirs.get(at)) != 0)
            .findFirst()
            .orElse(-1);
    if (differing >= 0) {
      Spelling spelling =
          Spelling.of(values.get(differing).toString(), theirs.get(differing).toString());
      // The least is kept, so that it does not matter in which order the keys are searched.
      causes.merge(
          spelling.cause,
          "Keys differ by "
              + spelling.cause
              + ": the leader has "
              + ours
              + " where "
              + other
              + " has "
              + text(follower.key())
              + "; write them alike"
              + spelling.remedy,
          BinaryOperator.minBy(Comparator.naturalOrder()));
    } else if (partition != follower.partition() && misplaced == null) {
      misplaced =
          "The sides were partitioned by different hashes, so matches would be lost: "
              + ours
              + " lies in the leader's "
              + BlockName.partitionFolder(partition)
              + " and the follower's "
              + BlockName.partitionFolder(follower.partition())
              + "; pass --overwrite, and --partitions with another count than the folders', to"
              + " partition them anew.";
    }
  }

  /** One sentence for each way in which keys are spelled differently. */
  public List<String> causes() {
    return List.copyOf(causes.values());
  }

  /** Refuses a key that the search has found in two partitions. */
  public void refuseMisplaced() {
    if (misplaced != null) {
      throw badInput("%s", misplaced);
    }
  }

  /** As it was typed. */
  private String text(Slice key) {
    List<String> values = loose.values(key).stream().map(value -> "'" + value + "'").toList();
    return values.size() == 1 ? values.get(0) : "(" + String.join(", ", values) + ")";
  }

  private enum Spelling {
    SPACES("spaces around them", ", or pass --key-as trim."),
    ACCENTS("how their accents are encoded", "."),
    CASE("letter case", ", or pass --key-as lower."),
    POINT("a decimal point", ", or give the column the type double."),
    ZEROS("leading zeros", "."),
    UNIT("seconds against milliseconds", ".");

    final String cause;
    final String remedy;

    Spelling(String cause, String remedy) {
      this.cause = cause;
      this.remedy = remedy;
    }

    /** Of two values that differ, and are loosely the same. */
    static Spelling of(String one, String other) {
      if (one.strip().equals(other.strip())) {
        return SPACES;
      }
      if (LooseKeys.composed(one).equals(LooseKeys.composed(other))) {
        return ACCENTS;
      }
      if (LooseKeys.folded(one).equals(LooseKeys.folded(other))) {
        return CASE;
      }
      if (one.matches(".*\\.0+") || other.matches(".*\\.0+")) {
        return POINT;
      }
      return one.equals(other + "000") || other.equals(one + "000") ? UNIT : ZEROS;
    }
  }
}
