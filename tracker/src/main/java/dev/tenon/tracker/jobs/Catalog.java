package dev.tenon.tracker.jobs;

import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Admissions;
import dev.tenon.tracker.state.CatalogPage;
import dev.tenon.tracker.state.Job;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds and counts jobs by state and type. A job is entered before its ticket goes, so one of the
 * two always has it.
 */
final class Catalog {
  private static final String PREFIX = "catalog/";

  private final Ledger ledger;

  Catalog(Ledger ledger) {
    this.ledger = ledger;
  }

  void note(Job ended) {
    ledger.update(
        PREFIX + Key.padded(ended.id() / CatalogPage.SIZE, 10),
        CatalogPage.class,
        () -> CatalogPage.EMPTY,
        page -> page.note(ended));
  }

  /** Every job that has ended and has no ticket. */
  NavigableMap<Long, CatalogPage.Line> ended(Admissions admissions) {
    NavigableMap<Long, CatalogPage.Line> all = new TreeMap<>();
    ledger
        .keys(PREFIX)
        .forEach(
            key ->
                all.putAll(ledger.find(key, CatalogPage.class).orElse(CatalogPage.EMPTY).jobs()));
    admissions.open().forEach(ticket -> all.remove(ticket.id()));
    return all;
  }
}
