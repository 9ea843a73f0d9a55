package dev.tenon.tracker.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.MemoryEntries;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/**
 * Two masters over one store, on one thread and with one seed. Calls are repeated, delayed and lose
 * their replies. Masters crash before or after any write, and act in the middle of each other's
 * commands.
 */
final class FaultyMasters {
  final Random random;
  final MemoryEntries store = new MemoryEntries(this::now);

  /** A master that meets no fault, to look at what is stored. */
  final Services sound = new Services(store, Services.DEFAULT_KEEP);

  /** Sees each write that the store has taken. */
  WriteCheck check = (key, old, json) -> {};

  /** What else happens between a master's read and its write. */
  Runnable meanwhile = () -> {};

  /** False takes out the store's check of the entries that a write depends on. */
  boolean fenced = true;

  boolean chaos = true;
  long clock = 1;

  private final List<Services> masters = new ArrayList<>(List.of(newMaster(), newMaster()));
  private final List<Function<Services, ?>> delayed = new ArrayList<>();
  private boolean nested;

  interface WriteCheck {
    void accept(String key, Entries.Entry old, String json);
  }

  FaultyMasters(long seed) {
    random = new Random(seed);
  }

  private long now() {
    return clock;
  }

  /** One of the masters' own doings, or else one of the callers'. */
  void step(Runnable caller) {
    try {
      switch (random.nextInt(12)) {
        case 0 -> {
          clock += random.nextInt(1500);
          any().sweep();
        }
        case 1 -> {
          if (!delayed.isEmpty()) {
            deliver(random.nextInt(delayed.size()));
          }
        }
        case 2 -> {
          if (fault(20)) {
            masters.set(random.nextInt(masters.size()), newMaster());
          }
        }
        default -> caller.run();
      }
    } catch (TenonException e) {
      tolerate(e);
    }
  }

  private static void tolerate(TenonException error) {
    assertThat(error.code())
        .as(error.getMessage())
        .isIn(ErrorCode.UNAVAILABLE, ErrorCode.LEASE_LOST);
  }

  Services any() {
    return pick(masters);
  }

  <T> T call(Function<Services, T> command) {
    if (fault(10)) {
      delayed.add(command);
    }
    T reply = command.apply(any());
    crashSometimes();
    return reply;
  }

  /** A late copy of a call, whose reply nobody waits for. */
  private void deliver(int number) {
    Object unused = delayed.remove(number).apply(any());
  }

  private Services newMaster() {
    return new Services(
        (Entries)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Entries.class},
                (proxy, method, arguments) -> {
                  if (!Set.of("replace", "createAll").contains(method.getName())) {
                    return method.invoke(store, arguments);
                  }
                  interleave();
                  crashSometimes();
                  if (!fenced && arguments.length == 4) {
                    arguments[3] = Map.of();
                  }
                  Object result = method.invoke(store, arguments);
                  if (result instanceof Boolean stored && stored) {
                    check.accept(
                        (String) arguments[0], (Entries.Entry) arguments[1], (String) arguments[2]);
                  }
                  crashSometimes();
                  return result;
                }),
        Services.DEFAULT_KEEP);
  }

  private void interleave() {
    if (!nested && fault(6)) {
      nested = true;
      try {
        meanwhile.run();
        any().sweep();
        if (!delayed.isEmpty()) {
          deliver(delayed.size() - 1);
        }
      } catch (TenonException e) {
        tolerate(e);
      } finally {
        nested = false;
      }
    }
  }

  static void check(boolean holds, String promise) {
    if (!holds) {
      throw new AssertionError("Broken: " + promise);
    }
  }

  private void crashSometimes() {
    if (fault(30)) {
      throw new TenonException(ErrorCode.UNAVAILABLE, "crashed");
    }
  }

  boolean fault(int oneIn) {
    return chaos && random.nextInt(oneIn) == 0;
  }

  <T> T pick(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }
}
