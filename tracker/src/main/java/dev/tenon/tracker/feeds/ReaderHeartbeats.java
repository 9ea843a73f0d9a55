package dev.tenon.tracker.feeds;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import java.util.HashMap;
import java.util.Map;

/** When each of a feed's readers was last heard. Like a worker's heartbeat, that is not stored. */
public final class ReaderHeartbeats {

  /** Longer than any lease. */
  private static final long FORGET_MILLIS = 2 * 3_600_000;

  private final Entries entries;
  private final Feed feed;
  private final long now;
  private final Map<String, String> heard;

  /** The time is 0 for a reader that has left. */
  private record Beat(long at, long waitingSince, long written) {}

  ReaderHeartbeats(Entries entries, Feed feed) {
    this.entries = entries;
    this.feed = feed;
    now = entries.now();
    heard = new HashMap<>(entries.heartbeats());
  }

  public static void forgetOld(Entries entries, long now) {
    entries
        .heartbeats()
        .forEach(
            (key, json) -> {
              if (key.startsWith(Key.READER_HEARTBEATS)
                  && now - Json.parse(json, Beat.class).written() > FORGET_MILLIS) {
                entries.putHeartbeat(key, null);
              }
            });
  }

  /** A master that has restarted has heard nobody, so silence counts from when it first looks. */
  private Beat beat(String session) {
    if (!heard.containsKey(key(session))) {
      put(session, new Beat(now, 0, now));
    }
    return Json.parse(requireNonNull(heard.get(key(session))), Beat.class);
  }

  private void put(String session, Beat beat) {
    heard.put(key(session), Json.of(beat).toString());
    entries.putHeartbeat(key(session), Json.of(beat).toString());
  }

  private String key(String session) {
    return Key.READER_HEARTBEATS + feed.id() + "/" + session;
  }

  void hear(String session) {
    put(
        session,
        new Beat(now, heard.containsKey(key(session)) ? beat(session).waitingSince() : 0, now));
  }

  void setWaiting(String session, boolean waiting) {
    if (waiting != (beat(session).waitingSince() > 0)) {
      put(session, new Beat(now, waiting ? now : 0, now));
    }
  }

  void leave(String session) {
    put(session, new Beat(0, 0, now));
  }

  /** 0 for a reader that has left. */
  long heardAt(String session) {
    return beat(session).at();
  }

  FeedProgress.Life life(String session) {
    long silence = now - beat(session).at();
    return silence > feed.spec().leaseMillis()
        ? FeedProgress.Life.DEAD
        : silence > feed.spec().leaseMillis() / 2
            ? FeedProgress.Life.QUIET
            : FeedProgress.Life.ALIVE;
  }

  long waitingMillis(String session) {
    return beat(session).waitingSince() == 0 || life(session) == FeedProgress.Life.DEAD
        ? 0
        : Math.max(1, now - beat(session).waitingSince());
  }
}
