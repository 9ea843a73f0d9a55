package dev.tenon.tracker;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.TenonException;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.feed.RowOrder;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.FileBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A feed's reader in Java. It fetches the next block while the loop works on one. */
final class LeasingReader implements FeedReader {
  private static final Logger LOG = LoggerFactory.getLogger(LeasingReader.class);
  private static final long POLL_MILLIS = 100;
  private static final int AHEAD = 2;

  private final Feeds feeds;
  private final String name;
  private final Feeds.Seat seat;
  private final Acknowledge acknowledge;
  private final BlockBytes bytes;
  private final ScheduledExecutorService threads =
      // One more than the blocks that are fetched at once, so that a heartbeat always has a thread.
      Executors.newScheduledThreadPool(
          AHEAD + 2,
          work -> {
            Thread daemon = new Thread(work, "tenon-feed");
            daemon.setDaemon(true);
            return daemon;
          });
  private final Deque<Delivered> ahead = new ArrayDeque<>();
  private final List<Long> given = new ArrayList<>();
  private long claim;

  private record Fetched(Feeds.Leased block, Future<List<byte[]>> files) implements Delivered {
    @Override
    public byte[] bytes(int file) {
      try {
        return files.get().get(file);
      } catch (ExecutionException e) {
        throw Failure.of(requireNonNull(e.getCause())).toException();
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }

    @Override
    public List<byte[]> records(int file) {
      byte[] bytes = bytes(file);
      List<byte[]> records = new ArrayList<>();
      try (Rows rows = RowFiles.open(FileBytes.of(Path.of(block.id()), bytes))) {
        while (rows.next()) {
          records.add(rows.content().copy());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      if (records.size() != block.rows()) {
        throw badInput(
            "%s gives %,d records where its meta has %,d; check it with 'tenon verify'.",
            block.files().get(file).path(), records.size(), block.rows());
      }
      return Arrays.stream(RowOrder.of(block.shuffle(), block.rows()))
          .mapToObj(records::get)
          .collect(Collectors.toCollection(ArrayList::new));
    }
  }

  LeasingReader(Feeds feeds, String name, Feeds.Opening opening, Acknowledge acknowledge) {
    this.feeds = feeds;
    this.name = name;
    this.acknowledge = acknowledge;
    seat = feeds.open(name, opening);
    bytes = new BlockBytes(() -> exchange(List.of(), 0, false).workers());
    Future<?> unused =
        threads.scheduleWithFixedDelay(
            this::beat, seat.leaseMillis() / 5, seat.leaseMillis() / 5, TimeUnit.MILLISECONDS);
  }

  private void beat() {
    try {
      exchange(List.of(), 0, false);
    } catch (TenonException e) {
      LOG.debug("A heartbeat failed; the reader's next call meets the cause.", e);
    }
  }

  private Feeds.Reply exchange(List<Long> done, int wanted, boolean leave) {
    Feeds.Reply reply =
        feeds.exchange(
            name,
            new Feeds.Turn(
                seat,
                List.copyOf(done),
                wanted > 0 ? ++claim : 0,
                wanted,
                null,
                leave,
                null,
                null));
    if (!reply.lost().isEmpty()) {
      LOG.warn(
          "This reader was silent for too long, so {} of its blocks are read again.",
          reply.lost().size());
    }
    return reply;
  }

  /** Says whether there is a next block. */
  private boolean advance() {
    while (true) {
      List<Long> done = acknowledge == Acknowledge.ON_NEXT ? given : new ArrayList<>();
      Feeds.Reply reply = exchange(done, AHEAD - ahead.size(), false);
      done.clear();
      for (Feeds.Leased block : reply.blocks()) {
        ahead.add(
            new Fetched(
                block, threads.submit(() -> block.files().stream().map(bytes::fetch).toList())));
      }
      if (reply.status() == Feeds.Status.DELETED) {
        LOG.warn("The feed {} was deleted, so its reader ends.", name);
        return false;
      }
      // Two readers that each wait for the other to commit would wait for ever.
      if (!ahead.isEmpty()
          || reply.status() == Feeds.Status.DONE
          || (reply.status() == Feeds.Status.HELD && acknowledge == Acknowledge.ON_COMMIT)) {
        return !ahead.isEmpty();
      }
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }
  }

  private static TenonException interrupted() {
    Thread.currentThread().interrupt();
    return new TenonException(ErrorCode.FAILED, "The feed's reader was interrupted.");
  }

  @Override
  public Iterator<Delivered> iterator() {
    return new Iterator<>() {
      private boolean found;

      @Override
      public boolean hasNext() {
        found = found || advance();
        return found;
      }

      @Override
      public Delivered next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        found = false;
        given.add(ahead.element().block().position());
        return ahead.remove();
      }
    };
  }

  @Override
  public void commit() {
    exchange(given, 0, false);
    given.clear();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      exchange(List.of(), 0, true);
    } catch (TenonException e) {
      LOG.debug("No master heard this reader leave; its leases will run out.", e);
    }
  }
}
