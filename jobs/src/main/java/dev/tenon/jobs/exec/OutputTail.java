package dev.tenon.jobs.exec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;

/** Reads a process's output as it comes, so that the process never blocks, and keeps the end. */
final class OutputTail {
  private static final int BYTES = 2000;

  /** A process that has escaped its tree can hold the pipe open for ever. */
  private static final long END_MILLIS = 1000;

  private final byte[] tail = new byte[BYTES];
  private final Thread reader;
  private int length;

  OutputTail(InputStream output) {
    reader = new Thread(() -> drain(output), "tenon-exec-output");
    reader.setDaemon(true);
    reader.start();
  }

  private void drain(InputStream output) {
    byte[] buffer = new byte[64 << 10];
    try (output) {
      for (int count = output.read(buffer); count >= 0; count = output.read(buffer)) {
        add(buffer, count);
      }
    } catch (IOException e) {
      byte[] note = ("\n(the rest was lost: " + e.getMessage() + ")").getBytes(UTF_8);
      add(note, note.length);
    }
  }

  private synchronized void add(byte[] bytes, int count) {
    int taken = Math.min(count, BYTES);
    int kept = Math.min(length, BYTES - taken);
    System.arraycopy(tail, length - kept, tail, 0, kept);
    System.arraycopy(bytes, count - taken, tail, kept, taken);
    length = kept + taken;
  }

  /** For when the processes have ended. */
  String text() throws InterruptedException {
    reader.join(END_MILLIS);
    synchronized (this) {
      return new String(tail, 0, length, UTF_8);
    }
  }
}
