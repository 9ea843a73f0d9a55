package dev.tenon.api.state;

/**
 * A listener at work. Listeners of one connection run one at a time, and only for what is stored.
 */
public interface Subscription extends AutoCloseable {
  @Override
  void close();
}
