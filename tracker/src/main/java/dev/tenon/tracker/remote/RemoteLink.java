package dev.tenon.tracker.remote;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.Cells;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tracker from a node that is no master. Each of its methods becomes a call over a transport.
 */
public record RemoteLink(Transport transport) implements Link {
  /** How calls reach a master, and its signals come back. */
  public interface Transport extends Signals, AutoCloseable {
    /** Returns the call's result, or throws its failure. */
    @Nullable Object send(RemoteCall call);

    /** As {@link Link#leaseMillis}. */
    default long leaseMillis() {
      return 0;
    }

    @Override
    void close();
  }

  /** This link once a master has answered. If none does, it is closed. */
  public RemoteLink checked() {
    try {
      new RetryPolicy(Duration.ofSeconds(20)).call(tracker()::cluster);
      return this;
    } catch (TenonException e) {
      close();
      throw e;
    }
  }

  @Override
  public Tracker tracker() {
    return proxy(Tracker.class, null);
  }

  @Override
  public Dispatch dispatch() {
    return proxy(Dispatch.class, null);
  }

  @Override
  public Cells cells() {
    return proxy(Cells.class, null);
  }

  @Override
  public Datasets datasets() {
    return proxy(Datasets.class, null);
  }

  @Override
  public Feeds feeds() {
    return proxy(Feeds.class, null);
  }

  @Override
  public Sources sources() {
    return proxy(Sources.class, null);
  }

  @Override
  public Sources sources(LeaseId lease) {
    return proxy(Sources.class, lease);
  }

  private <T> T proxy(Class<T> service, @Nullable LeaseId lease) {
    return service.cast(
        Proxy.newProxyInstance(
            service.getClassLoader(),
            new Class<?>[] {service},
            (proxy, method, arguments) ->
                method.getDeclaringClass() == Object.class
                    ? method.invoke(this, arguments)
                    : transport.send(
                        RemoteCall.of(
                            method, requireNonNullElse(arguments, new Object[0]), lease))));
  }

  @Override
  public long leaseMillis() {
    return transport.leaseMillis();
  }

  @Override
  public Runnable listen(Consumer<String> listener) {
    return transport.listen(listener);
  }

  @Override
  public void close() {
    transport.close();
  }
}
