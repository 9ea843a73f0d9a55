package dev.tenon.tracker.shared;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.state.Counter;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Subscription;
import dev.tenon.api.state.Topic;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.state.Cell;
import java.math.BigDecimal;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state API over cells. It numbers its writes, so that it can repeat them through a master's
 * death.
 */
public final class SharedState implements State {
  private final Cells cells;
  private final Watches watches;

  /** Callers that are between writes. There are as many as there have been writes at once. */
  private final Deque<Caller> idle;

  private final long job;
  private final @Nullable LeaseId lease;

  private record Caller(String id, long sequence) {}

  public SharedState(Cells cells, Watches watches) {
    this(cells, watches, new ConcurrentLinkedDeque<>(), 0, null);
  }

  private SharedState(
      Cells cells, Watches watches, Deque<Caller> idle, long job, @Nullable LeaseId lease) {
    this.cells = cells;
    this.watches = watches;
    this.idle = idle;
    this.job = job;
    this.lease = lease;
  }

  /** The same state, for an attempt whose writes end with its lease. */
  public State fencedBy(LeaseId attempt) {
    return new SharedState(cells, watches, idle, job, attempt);
  }

  @Override
  public State ofJob(long id) {
    if (id < 1) {
      throw badInput("Jobs are numbered from 1.");
    }
    return new SharedState(cells, watches, idle, id, lease);
  }

  @Override
  public Reference reference(String name) {
    Cells.Address address = new Cells.Address(Cell.Kind.REFERENCE, job, name);
    return new Reference() {
      @Override
      public Versioned get() {
        return latest(address);
      }

      @Override
      public long set(@Nullable Object value) {
        return write(address, -1, value).version();
      }

      @Override
      public boolean compareAndSet(long version, @Nullable Object value) {
        return version >= 0 && write(address, version, value).version() > 0;
      }

      @Override
      public Subscription listen(Consumer<Versioned> listener) {
        return follow(address, get().version(), listener);
      }
    };
  }

  @Override
  public Counter counter(String name) {
    Cells.Address address = new Cells.Address(Cell.Kind.COUNTER, job, name);
    return new Counter() {
      @Override
      public BigDecimal get() {
        return requireNonNullElse(latest(address).value().as(BigDecimal.class), BigDecimal.ZERO);
      }

      @Override
      public BigDecimal add(BigDecimal amount) {
        return write(address, -1, requireNonNull(amount)).sum().as(BigDecimal.class);
      }

      @Override
      public Subscription listen(Consumer<BigDecimal> listener) {
        return follow(
            address,
            latest(address).version(),
            sum -> listener.accept(sum.value().as(BigDecimal.class)));
      }
    };
  }

  @Override
  public Topic topic(String name) {
    Cells.Address address = new Cells.Address(Cell.Kind.TOPIC, job, name);
    return new Topic() {
      @Override
      public long publish(Object message) {
        return write(address, -1, message).version();
      }

      @Override
      public List<Versioned> read(long after) {
        return RetryPolicy.USUAL.call(() -> cells.read(address, after));
      }

      @Override
      public Subscription listen(long after, Consumer<Versioned> listener) {
        return follow(address, after, listener);
      }
    };
  }

  private Versioned latest(Cells.Address address) {
    return RetryPolicy.USUAL.call(() -> cells.read(address, 0)).stream()
        .findFirst()
        .orElse(new Versioned(0, Json.NULL));
  }

  private Cell.Receipt write(Cells.Address address, long expected, @Nullable Object value) {
    Json json = Limits.size("A value", Json.of(value), Limits.VALUE_CHARS);
    Caller caller = requireNonNullElse(idle.poll(), new Caller("", 0));
    Cell.Write write =
        new Cell.Write(
            caller.sequence() == 0 ? UUID.randomUUID().toString() : caller.id(),
            caller.sequence() + 1,
            expected,
            json);
    try {
      return RetryPolicy.USUAL.call(() -> cells.write(address, write, lease));
    } finally {
      idle.push(new Caller(write.caller(), write.sequence()));
    }
  }

  private Subscription follow(Cells.Address address, long after, Consumer<Versioned> listener) {
    AtomicLong heard = new AtomicLong(after);
    return watches.watch(
        address.signal(),
        () ->
            cells
                .read(address, heard.get())
                .forEach(
                    next -> {
                      heard.set(next.version());
                      listener.accept(next);
                    }));
  }
}
