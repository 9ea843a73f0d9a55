package dev.tenon.api.spec;

import dev.tenon.api.Checks;

/** A record of options with rules that their declarations cannot state. */
public interface Checked {
  /**
   * Notes what is wrong, by component. Messages name options as flags. Each value has passed its
   * own declaration.
   */
  void check(Checks checks);
}
