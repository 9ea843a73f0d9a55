package dev.tenon.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Results of reads in their order, a few of which are under way on other threads while the caller
 * works.
 */
public final class ReadAhead<T> implements AutoCloseable {
  public static final int DEPTH = 4;
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread daemon = new Thread(work, "tenon-read");
            daemon.setDaemon(true);
            return daemon;
          });

  private final Iterator<? extends Callable<T>> reads;
  private final int depth;
  private final Deque<Future<T>> underWay = new ArrayDeque<>();

  /** Nothing is read before the first result is asked for. */
  public ReadAhead(Iterator<? extends Callable<T>> reads) {
    this(reads, DEPTH);
  }

  /** So many reads are under way beside the one whose result is asked for. */
  public ReadAhead(Iterator<? extends Callable<T>> reads, int depth) {
    this.reads = reads;
    this.depth = depth;
  }

  public static <T> List<T> all(List<? extends Callable<T>> reads) throws IOException {
    List<T> results = new ArrayList<>();
    try (ReadAhead<T> ahead = new ReadAhead<>(reads.iterator())) {
      while (ahead.hasNext()) {
        results.add(ahead.next());
      }
    }
    return results;
  }

  public boolean hasNext() {
    return !underWay.isEmpty() || reads.hasNext();
  }

  public T next() throws IOException {
    while (underWay.size() <= depth && reads.hasNext()) {
      underWay.add(THREADS.submit(reads.next()));
    }
    return await(underWay.remove());
  }

  /** Starts one piece of work on another thread, for the caller to {@link #await}. */
  public static <T> Future<T> aside(Callable<T> work) {
    return THREADS.submit(work);
  }

  /** Throws what the other thread has thrown. */
  public static <T> T await(Future<T> work) throws IOException {
    try {
      return work.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException failed ? failed : new IOException(e.getCause());
    }
  }

  @Override
  public void close() {
    underWay.forEach(read -> read.cancel(false));
    underWay.clear();
  }
}
