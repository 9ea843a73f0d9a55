package dev.tenon.join.write;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.Keys;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Looks for the unmatched follower keys among all the leader's, spelled a little differently or in
 * another partition.
 */
public final class Mismatch {
  private final BytesTable forms = new BytesTable(256, 4096);
  private final List<Sample> samples = new ArrayList<>();
  private final String other;
  private final Bytes form = new Bytes();
  private final Map<String, String> causes = new TreeMap<>();

  private record Sample(Slice key, int partition) {}

  /** Messages call the other side by this name. */
  public Mismatch(String other) {
    this.other = other;
  }

  /** The keys are in Base64. */
  public void sample(int partition, List<String> unmatched) {
    for (String encoded : unmatched) {
      Slice key = new Bytes().put(Base64.getDecoder().decode(encoded));
      if (forms.add(loosely(key)) == samples.size()) {
        samples.add(new Sample(key, partition));
      }
    }
  }

  public boolean hasSamples() {
    return !samples.isEmpty();
  }

  public void search(int partition, Keys leader) throws IOException {
    for (KeyCursor cursor = leader.open(); cursor.next(); ) {
      int found = forms.find(loosely(cursor.row.key));
      if (found != BytesTable.ABSENT) {
        explain(cursor.row.key, partition, samples.get(found));
      }
    }
  }

  private void explain(Slice leader, int partition, Sample follower) {
    String ours = leader.toString();
    String theirs = follower.key().toString();
    if (leader.order(follower.key()) != 0) {
      String cause =
          ours.equalsIgnoreCase(theirs)
              ? "letter case"
              : ours.contains(".") || theirs.contains(".")
                  ? "a decimal point"
                  : ours.startsWith("0") || theirs.startsWith("0")
                      ? "leading zeros"
                      : "seconds against milliseconds";
      causes.putIfAbsent(
          cause,
          "Keys differ by "
              + cause
              + ": the leader has '"
              + ours
              + "' where "
              + other
              + " has '"
              + theirs
              + "'; write them alike"
              + (ours.equalsIgnoreCase(theirs) ? ", or pass --key-as lower." : "."));
    } else if (partition != follower.partition()) {
      causes.putIfAbsent(
          "",
          "The sides were partitioned by different hashes, so matches are lost: '"
              + ours
              + "' lies in the leader's "
              + BlockName.partitionFolder(partition)
              + " and the follower's "
              + BlockName.partitionFolder(follower.partition())
              + "; pass --partitions with another count than the folders', to partition them"
              + " anew.");
    }
  }

  /**
   * One sentence per cause. Spellings are named only if asked for, since keys may rightly differ
   * so.
   */
  public List<String> causes(boolean spellings) {
    return causes.entrySet().stream()
        .filter(cause -> spellings || cause.getKey().isEmpty())
        .map(Map.Entry::getValue)
        .toList();
  }

  /**
   * In lower case, with no leading zeros, no {@code .0} at the end, and epoch milliseconds as
   * seconds.
   */
  private Slice loosely(Slice key) {
    int from = key.offset;
    int end = from + key.length;
    while (end - from > 1 && key.array[from] == '0') {
      from++;
    }
    int zeros = end;
    while (zeros > from && key.array[zeros - 1] == '0') {
      zeros--;
    }
    if (zeros < end && zeros > from && key.array[zeros - 1] == '.') {
      end = zeros - 1;
    } else if (end - from == 13 && end - zeros >= 3) {
      end -= 3;
    }
    form.clear();
    for (int at = from; at < end; at++) {
      form.put(
          key.array[at] >= 'A' && key.array[at] <= 'Z'
              ? key.array[at] + ('a' - 'A')
              : key.array[at]);
    }
    return form;
  }
}
