package dev.tenon.tracker.service;

import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.MemoryEntries;

class MemoryTrackerTest extends TrackerContract {
  @Override
  protected Entries open() {
    return new MemoryEntries(() -> 0);
  }
}
