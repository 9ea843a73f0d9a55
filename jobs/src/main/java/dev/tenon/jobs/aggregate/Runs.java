package dev.tenon.jobs.aggregate;

import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.aggregate.Measure;
import dev.tenon.storage.Scratch;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.UUID;

/** Files of groups in key order, and their merging. */
final class Runs {
  /** How many files are open at once. */
  static final int FAN_IN = 64;

  private static final int BUFFER = 32 << 10;

  private final Scratch scratch;
  private final Measure.Kind[] kinds;

  /** A file in the scratch folder, complete before anyone else knows its name. */
  record Run(String name, long groups, long bytes) {}

  interface Sink {
    void accept(Group group) throws IOException;
  }

  interface Content {
    void writeTo(Sink sink) throws IOException;
  }

  Runs(Scratch scratch, AggregateSpec spec) {
    this.scratch = scratch;
    kinds = spec.measures().stream().map(Measure::kind).toArray(Measure.Kind[]::new);
  }

  Group newGroup(byte[] key) {
    return new Group(key, kinds);
  }

  Run write(Content content) throws IOException {
    String name = UUID.randomUUID().toString();
    long[] groups = {0};
    scratch.put(
        name,
        file -> {
          DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file, BUFFER));
          content.writeTo(
              group -> {
                group.write(out);
                groups[0]++;
              });
          out.flush();
        });
    return new Run(name, groups[0], scratch.storage().describe(scratch.path(name)).size());
  }

  /** Merges runs until at most so many are left. The given ones stay, for another attempt. */
  List<Run> reduce(List<Run> runs, int most, Runnable alive) throws IOException {
    List<Run> left = new ArrayList<>(runs);
    while (left.size() > most) {
      List<Run> some = left.subList(0, Math.min(FAN_IN, left.size() - most + 1));
      Run merged =
          write(
              sink ->
                  merge(
                      some,
                      group -> {
                        alive.run();
                        sink.accept(group);
                      }));
      some.clear();
      left.add(merged);
    }
    return left;
  }

  /** Gives each key once, in order. */
  void merge(List<Run> runs, Sink sink) throws IOException {
    List<Cursor> opened = new ArrayList<>();
    try {
      PriorityQueue<Cursor> queue =
          new PriorityQueue<>((one, other) -> Group.BY_KEY.compare(one.head, other.head));
      for (Run run : runs) {
        Cursor cursor = new Cursor(run);
        opened.add(cursor);
        cursor.advance(queue);
      }
      Group total = null;
      for (Cursor least = queue.poll(); least != null; least = queue.poll()) {
        if (total != null && Arrays.equals(total.key, least.head.key)) {
          total.add(least.head);
        } else {
          if (total != null) {
            sink.accept(total);
          }
          total = least.head;
        }
        least.advance(queue);
      }
      if (total != null) {
        sink.accept(total);
      }
    } finally {
      for (Cursor cursor : opened) {
        cursor.in.close();
      }
    }
  }

  private final class Cursor {
    final DataInputStream in;
    Group head = newGroup(new byte[0]);
    private long left;

    Cursor(Run run) throws IOException {
      in =
          new DataInputStream(
              new BufferedInputStream(scratch.storage().read(scratch.path(run.name())), BUFFER));
      left = run.groups();
    }

    void advance(PriorityQueue<Cursor> queue) throws IOException {
      if (left-- > 0) {
        head = Group.read(in, kinds);
        queue.add(this);
      }
    }
  }

  /**
   * Version 1 did not force its runs to disk, so a power cut may have taken one after its task was
   * done.
   */
  boolean intact(List<Run> runs) throws IOException {
    for (Run run : runs) {
      if (scratch
          .storage()
          .find(scratch.path(run.name()))
          .filter(file -> file.size() == run.bytes())
          .isEmpty()) {
        return false;
      }
    }
    return true;
  }
}
