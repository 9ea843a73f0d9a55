package dev.tenon.jobs.join;

import dev.tenon.api.Json;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.keys.CityHash32;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Notices;
import dev.tenon.join.party.Terms;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.KeyReader;
import dev.tenon.records.rows.Rows;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a join with another party adds to the stages: its terms first, and the wait for the peer at
 * each end.
 */
final class PartyPlan {

  private static final int SAMPLED_FOLDERS = 16;
  private static final int SAMPLED_ROWS = 64;

  private PartyPlan() {}

  /** Tells the peer port where the run is. */
  static void open(Run run, Context context) throws IOException {
    run.mailbox().createFolder();
    Notices notices = new Notices(context.state(), context.job());
    notices
        .address()
        .set(
            new Notices.Address(
                run.folder().toString(),
                new Terms(run.manifest().run(), run.manifest().grows(), options(run, context))));
    notices.posted().add(1);
  }

  /** Lets the peer port begin, for a run that has held it back. */
  static void checked(Run run, Context context) throws IOException {
    run.mailbox().mark(Mailbox.Mark.CHECKED);
    new Notices(context.state(), context.job()).posted().add(1);
  }

  private static Map<String, String> options(Run run, Context context) throws IOException {
    JoinPlan plan = run.manifest().plan();
    Map<String, String> options = new TreeMap<>(plan.peer().orElseThrow().terms());
    options.put(Terms.PARTITIONS, Integer.toString(run.manifest().partitions().size()));

    String source = Publications.sourceName(plan, run.follows() ? Side.FOLLOWER : Side.LEADER);
    // Of a source, only files that are there and are split by key say how it is partitioned.
    if (run.manifest().partitions().size() > 1
        && (source == null
            || context.sources().publications(source, 0).stream()
                .anyMatch(file -> file.path() != null && file.partition() == null))) {
      options.put(
          "the partitioning",
          followsCityHash(run, plan)
              ? "by CityHash32 of the key"
              : "by folders that do not follow CityHash32");
    }
    return options;
  }

  private static boolean followsCityHash(Run run, JoinPlan plan) throws IOException {
    Manifest manifest = run.manifest();
    for (Manifest.Scan scan :
        manifest.scans().stream()
            .filter(scan -> manifest.folders() && scan.beginsFile())
            .limit(SAMPLED_FOLDERS)
            .toList()) {
      KeyReader reader = new KeyReader(plan.input(scan.side()));
      try (Rows rows =
          reader.open(run.storage(), manifest.files(scan.side()).get(scan.first()).toPath())) {
        for (int row = 0; row < SAMPLED_ROWS && rows.next(); row++) {
          if (reader.read(rows) == null
              && CityHash32.partition(reader.row.key, manifest.partitions().size())
                  != scan.partition()) {
            return false;
          }
        }
      }
    }
    return true;
  }

  static Optional<Outcome> awaitStart(Run run, TaskContext context) {
    return await(
        run,
        context,
        Mailbox.Mark.PROCESSING,
        "the peer to start, through a master with --peer-listen");
  }

  static Optional<Outcome> awaitEnd(Run run, TaskContext context) throws IOException {
    if (!run.mailbox().has(Mailbox.Mark.WRITTEN)) {
      run.mailbox().mark(Mailbox.Mark.WRITTEN);
      new Notices(context.state(), context.job()).posted().add(1);
    }
    return await(run, context, Mailbox.Mark.DONE, "the peer to finish");
  }

  private static Optional<Outcome> await(
      Run run, TaskContext context, Mailbox.Mark mark, String waitingFor) {
    String event = new Notices(context.state(), context.job()).event(Notices.WHOLE_JOIN);
    Map<String, Long> seen = Map.of(event, context.count(event));
    return run.mailbox().has(mark)
        ? Optional.empty()
        : Optional.of(new Outcome.Parked(Json.NULL, waitingFor, seen, 0));
  }
}
