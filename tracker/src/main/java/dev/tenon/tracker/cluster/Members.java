package dev.tenon.tracker.cluster;

import static dev.tenon.api.TenonException.badInput;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.OutOfMemoryHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts Hazelcast members, and makes the loss of one the end of its process. */
final class Members {
  private static final Logger LOG = LoggerFactory.getLogger(Members.class);

  static {
    // By default the member would shut down quietly, and leave the process running.
    Hazelcast.setOutOfMemoryHandler(
        new OutOfMemoryHandler() {
          @Override
          public void onOutOfMemory(OutOfMemoryError error, HazelcastInstance[] members) {
            report(error);
          }
        });
  }

  private Members() {}

  private static void report(Error error) {
    Thread.currentThread()
        .getUncaughtExceptionHandler()
        .uncaughtException(Thread.currentThread(), error);
  }

  /**
   * Waits for as long as a master takes connections and does not answer. A port or an address that
   * cannot be had is the user's to change.
   */
  static HazelcastInstance start(Config config, Network network) {
    while (true) {
      try (ServerSocket probe = new ServerSocket()) {
        probe.bind(new InetSocketAddress(InetAddress.getByName(network.host()), network.port()));
      } catch (IOException e) {
        throw badInput(
            "Cannot listen on %s:%d (%s); if that port is taken, choose another with --port.",
            network.host(), network.port(), e.getMessage());
      }
      try {
        HazelcastInstance member = GatedMember.start(config);
        member
            .getLifecycleService()
            .addLifecycleListener(
                event -> {
                  if (event.getState() == LifecycleEvent.LifecycleState.MERGE_FAILED) {
                    report(
                        new Error(
                            "This node found its cluster again, but could not join it; start it"
                                + " anew."));
                  }
                });
        LeaderWatchdog.watch(member);
        return member;
      } catch (IllegalStateException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LOG.warn(
            "A master {} has not let this node join, and may be slow or frozen. This node waits,"
                + " and keeps trying.",
            network.discovery().where(),
            e);
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      }
    }
  }
}
