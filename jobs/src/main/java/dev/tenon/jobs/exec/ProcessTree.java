package dev.tenon.jobs.exec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A process and all that it starts. Where there is {@code setsid} it leads a session of its own,
 * which its children stay in when their parent dies, and which Ctrl-C at the worker does not reach.
 */
final class ProcessTree implements AutoCloseable {
  private static final List<String> NEW_SESSION =
      Program.find("setsid").stream().map(Path::toString).toList();

  /**
   * Holds the command back until it reads a line. A worker that is killed before it has told the
   * guard then leaves nothing running.
   */
  private static final List<String> WHEN_TOLD =
      List.of("/bin/sh", "-c", "read -r go && exec \"$@\"", "tenon-exec");

  /** A process that is stuck in the kernel outlasts any signal, and must not hold up a shutdown. */
  private static final long KILL_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final Process root;
  private final Guard guard;

  private record Status(boolean zombie, long session) {}

  ProcessTree(List<String> words, Path folder, Map<String, String> environment) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(NEW_SESSION, WHEN_TOLD, words).flatMap(List::stream).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    guard = new Guard(NEW_SESSION, folder);
    try {
      root = builder.start();
    } catch (IOException e) {
      guard.close();
      throw e;
    }
    try {
      guard.watch(root);
      root.getOutputStream().write('\n');
      root.getOutputStream().close();
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  InputStream output() {
    return root.getInputStream();
  }

  /** The first process's exit status, or none if it still runs at the limit; 0 is no limit. */
  Optional<Integer> await(long limitMillis) throws InterruptedException {
    return limitMillis == 0 || root.waitFor(limitMillis, TimeUnit.MILLISECONDS)
        ? Optional.of(root.waitFor())
        : Optional.empty();
  }

  @Override
  public void close() {
    try (guard) {
      kill();
    }
  }

  /** Kills whatever is left, and looks again, since one may have forked meanwhile. */
  private void kill() {
    // Parents come first, so that a script does not go on to its next line.
    Set<ProcessHandle> doomed = new LinkedHashSet<>(List.of(root.toHandle()));
    long start = System.nanoTime();
    do {
      ProcessHandle.allProcesses().filter(this::inSession).forEach(doomed::add);
      doomed.removeIf(ProcessTree::hasEnded);
      doomed.addAll(doomed.stream().flatMap(ProcessHandle::descendants).toList());
      if (doomed.isEmpty()) {
        return;
      }
      doomed.forEach(ProcessHandle::destroyForcibly);
      LockSupport.parkNanos(LOOK_NANOS);
    } while (System.nanoTime() - start < KILL_NANOS);
  }

  private boolean inSession(ProcessHandle process) {
    return status(process).filter(status -> status.session() == root.pid()).isPresent();
  }

  /** Java counts a zombie as alive, and in a container nobody may ever reap it. */
  private static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || status(process).filter(Status::zombie).isPresent();
  }

  /** None if the process has gone, or this is not Linux. An interrupt does not stop this read. */
  private static Optional<Status> status(ProcessHandle process) {
    try (InputStream in = new FileInputStream("/proc/" + process.pid() + "/stat")) {
      String line = new String(in.readAllBytes(), ISO_8859_1);
      // After the name in brackets: state, parent, group, session.
      String[] fields = line.substring(line.lastIndexOf(')') + 1).strip().split(" ", 5);
      return fields.length < 5
          ? Optional.empty()
          : Optional.of(new Status(fields[0].equals("Z"), Long.parseLong(fields[3])));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
