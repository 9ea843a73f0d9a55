package dev.tenon.tracker.service;

class MemoryTrackerTest extends TrackerContract {
  @Override
  protected Entries open() {
    return new MemoryEntries(() -> 0);
  }
}
