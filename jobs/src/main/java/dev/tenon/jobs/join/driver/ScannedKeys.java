package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Scans;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A side of finished files, which the scan stage has read. All its keys come in the first step. */
public final class ScannedKeys implements KeySupplier {
  private final JoinAttempt attempt;
  private final IOSupplier<Keys> stored;
  private final Supplier<RowStore> rows;
  private @Nullable Keys keys;

  public ScannedKeys(JoinAttempt attempt, IOSupplier<Keys> stored, Supplier<RowStore> rows) {
    this.attempt = attempt;
    this.stored = stored;
    this.rows = rows;
  }

  static ScannedKeys of(JoinAttempt attempt, Side side, int partition) throws IOException {
    Scans scans = new Scans(attempt.run);
    return new ScannedKeys(
        attempt,
        () -> scans.keys(side, partition),
        () -> scans.rows(side, partition, attempt.access(side)));
  }

  /** The state has no summary, since the scans keep their own. */
  @Override
  public InputState readOn(InputState from) throws IOException {
    return from.next() > 0
        ? from
        : new InputState(
            1,
            keys(from).segments().stream().mapToLong(Segment::span).sum(),
            Long.MIN_VALUE,
            ScanSummary.NONE,
            List.of(),
            null);
  }

  @Override
  public boolean ended(InputState read) {
    return true;
  }

  @Override
  public Keys keys(InputState read) throws IOException {
    keys = keys == null ? stored.get() : keys;
    return keys;
  }

  @Override
  public RowStore rows(InputState read) {
    return rows.get();
  }

  @Override
  public void check(InputState read, Keys all) throws IOException {
    attempt.check(all, rows(read)::where);
  }

  @Override
  public boolean wasChecked() {
    return true;
  }
}
