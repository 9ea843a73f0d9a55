package dev.tenon.jobs.join;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.engine.scan.Movement;
import dev.tenon.storage.Storage;
import dev.tenon.storage.Volume;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * The disk behind the storage port, which counts what is read, and can pose as a bucket, as full,
 * or as dead.
 */
public final class WatchedDisk {
  private static final Set<String> CHANGES =
      Set.of(
          "create",
          "createFolder",
          "createFolders",
          "publish",
          "replace",
          "move",
          "delete",
          "deleteTree",
          "deleteWhile",
          "revoke");

  final Map<Path, LongAdder> read = new ConcurrentHashMap<>();
  final Set<Path> mapped = ConcurrentHashMap.newKeySet();
  final Set<Path> published = ConcurrentHashMap.newKeySet();

  /** Once this is used up every change fails, as if the process had died. */
  public final AtomicLong changesLeft = new AtomicLong(Long.MAX_VALUE);

  public volatile boolean remote;

  /** Is run before each change, while no other thread makes one. */
  public volatile Runnable beforeChange;

  volatile long free = Long.MAX_VALUE;
  volatile Consumer<Path> beforePublishing = file -> {};

  private final Volume volume =
      (Volume)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Volume.class},
              (proxy, method, arguments) -> call(method, arguments));

  public JoinJob job(Movement movement) {
    return new JoinJob(movement, this::storage);
  }

  public Storage storage(List<Path> roots) {
    return new Storage(roots, path -> volume);
  }

  long bytesRead() {
    return read.values().stream().mapToLong(LongAdder::sum).sum();
  }

  private Object call(Method method, Object[] arguments) throws Throwable {
    if (!CHANGES.contains(method.getName())) {
      return pass(method, arguments);
    }
    synchronized (this) {
      if (changesLeft.decrementAndGet() < 0) {
        throw new TenonException(ErrorCode.CONFLICT, "The disk is dead.");
      }
      Runnable watcher = beforeChange;
      if (watcher != null) {
        watcher.run();
        return pass(method, arguments);
      }
    }
    return pass(method, arguments);
  }

  private Object pass(Method method, Object[] arguments) throws Throwable {
    switch (method.getName()) {
      case "isRemote" -> {
        return remote;
      }
      case "freeSpace" -> {
        return free;
      }
      case "read" -> {
        LongAdder count = read.computeIfAbsent((Path) arguments[0], file -> new LongAdder());
        return new ProxyInputStream(
            Volume.disk().read((Path) arguments[0], (long) arguments[1], (long) arguments[2])) {
          @Override
          protected void afterRead(int bytes) {
            count.add(Math.max(0, bytes));
          }
        };
      }
      case "openLocally" -> mapped.add((Path) arguments[0]);
      case "publish" -> {
        beforePublishing.accept((Path) arguments[1]);
        published.add((Path) arguments[1]);
      }
      default -> {}
    }
    try {
      return method.invoke(Volume.disk(), arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
