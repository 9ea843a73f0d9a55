package dev.tenon.tracker;

import com.fasterxml.jackson.databind.JsonNode;
import com.hazelcast.core.IFunction;
import com.hazelcast.cp.IAtomicReference;
import dev.tenon.api.Json;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.Versioned;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hazelcast's interface, whose own implementation is not in the open edition, on a versioned
 * reference.
 */
final class AtomicView<E> implements IAtomicReference<E> {
  /** The calls block, so they are kept off the common pool. */
  private static final ExecutorService THREADS =
      Executors.newFixedThreadPool(
          8,
          work -> {
            Thread daemon = new Thread(work, "tenon-async");
            daemon.setDaemon(true);
            return daemon;
          });

  private final String name;
  private final Reference reference;
  private final Class<E> type;

  private record Swap<E>(E before, E after) {}

  AtomicView(String name, Reference reference, Class<E> type) {
    this.name = name;
    this.reference = reference;
    this.type = type;
  }

  private Swap<E> swap(IFunction<E, E> function) {
    while (true) {
      Versioned seen = reference.get();
      E after = function.apply(seen.value().as(type));
      if (reference.compareAndSet(seen.version(), after)) {
        return new Swap<>(seen.value().as(type), after);
      }
    }
  }

  /** Both are parsed, so that a number's spelling or the order of fields does not count. */
  private static boolean same(Json stored, @Nullable Object value) {
    return stored.as(JsonNode.class).equals(Json.of(value).as(JsonNode.class));
  }

  @Override
  public boolean compareAndSet(@Nullable E expect, @Nullable E update) {
    for (Versioned seen = reference.get(); same(seen.value(), expect); seen = reference.get()) {
      if (reference.compareAndSet(seen.version(), update)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public E get() {
    return reference.get().value().as(type);
  }

  @Override
  public void set(@Nullable E value) {
    reference.set(value);
  }

  @Override
  public E getAndSet(E value) {
    return swap(old -> value).before();
  }

  @Override
  public boolean isNull() {
    return contains(null);
  }

  @Override
  public void clear() {
    set(null);
  }

  @Override
  public boolean contains(@Nullable E value) {
    return same(reference.get().value(), value);
  }

  @Override
  public void alter(IFunction<E, E> function) {
    swap(function);
  }

  @Override
  public E alterAndGet(IFunction<E, E> function) {
    return swap(function).after();
  }

  @Override
  public E getAndAlter(IFunction<E, E> function) {
    return swap(function).before();
  }

  @Override
  public <R> R apply(IFunction<E, R> function) {
    return function.apply(get());
  }

  @Override
  public CompletionStage<Boolean> compareAndSetAsync(E expect, E update) {
    return later(() -> compareAndSet(expect, update));
  }

  @Override
  public CompletionStage<E> getAsync() {
    return later(this::get);
  }

  @Override
  public CompletionStage<Void> setAsync(E value) {
    return CompletableFuture.runAsync(() -> set(value), THREADS);
  }

  @Override
  public CompletionStage<E> getAndSetAsync(E value) {
    return later(() -> getAndSet(value));
  }

  @Override
  public CompletionStage<Boolean> isNullAsync() {
    return later(this::isNull);
  }

  @Override
  public CompletionStage<Void> clearAsync() {
    return CompletableFuture.runAsync(this::clear, THREADS);
  }

  @Override
  public CompletionStage<Boolean> containsAsync(E value) {
    return later(() -> contains(value));
  }

  @Override
  public CompletionStage<Void> alterAsync(IFunction<E, E> function) {
    return CompletableFuture.runAsync(() -> alter(function), THREADS);
  }

  @Override
  public CompletionStage<E> alterAndGetAsync(IFunction<E, E> function) {
    return later(() -> alterAndGet(function));
  }

  @Override
  public CompletionStage<E> getAndAlterAsync(IFunction<E, E> function) {
    return later(() -> getAndAlter(function));
  }

  @Override
  public <R> CompletionStage<R> applyAsync(IFunction<E, R> function) {
    return later(() -> apply(function));
  }

  private static <T> CompletionStage<T> later(Supplier<T> call) {
    return CompletableFuture.supplyAsync(call, THREADS);
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public String getPartitionKey() {
    return name;
  }

  @Override
  public String getServiceName() {
    return "tenon:reference";
  }

  /** Only clears the value: its version must never start again. */
  @Override
  public void destroy() {
    clear();
  }
}
