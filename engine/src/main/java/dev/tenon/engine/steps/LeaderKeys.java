package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out each step's key for batches of the leader. One thread uses one instance. */
final class LeaderKeys {
  private final BuildLayout layout;
  private final List<String> own;
  private final List<Integer> labels;
  private final Map<Wiring.Part, Making> makings = new HashMap<>();

  /** Gives a step's columns for some leader rows, which come in their order. */
  interface Source {
    Batch of(Keyed probes) throws IOException;
  }

  private interface Making {
    Vector of(Of batch) throws IOException;
  }

  LeaderKeys(BuildLayout layout) {
    this.layout = layout;
    own = layout.wiring.columnsOf(Wiring.LEADER);
    labels = Spreading.scanned(layout);
  }

  /** The sources are by step. Only those are used on which a key or the caller depends. */
  Of of(ReadBatch batch, List<@Nullable Source> sources) {
    return new Of(batch, sources);
  }

  /** One batch, with what has been worked out for it. */
  final class Of {
    private final ReadBatch batch;
    private final List<@Nullable Source> sources;
    private final Map<List<Wiring.Part>, Vector> keys = new HashMap<>();
    private final Map<Integer, Batch> added = new HashMap<>();
    private final Map<Integer, long[]> hashes = new HashMap<>();

    private Of(ReadBatch batch, List<@Nullable Source> sources) {
      this.batch = batch;
      this.sources = sources;
    }

    Batch added(int step) throws IOException {
      Batch columns = added.get(step);
      if (columns == null) {
        columns = requireNonNull(sources.get(step)).of(probes(step));
        added.put(step, columns);
      }
      return columns;
    }

    Keyed probes(int step) throws IOException {
      return new Keyed(key(layout.wiring.keys().get(step)), batch.times, batch.origins);
    }

    /** Leaves out the rows that a step's filter, if it has one, knows to have no partner. */
    Keyed probes(int step, Map<Integer, KeyFilter> filters) throws IOException {
      KeyFilter filter = filters.get(step);
      return filter == null ? probes(step) : probes(step).pick(filter.passing(hashes(step)));
    }

    private long[] hashes(int step) throws IOException {
      long[] known = hashes.get(step);
      if (known == null) {
        known = KeyVectors.hashes(probes(step).key);
        hashes.put(step, known);
      }
      return known;
    }

    Vector key(List<Wiring.Part> parts) throws IOException {
      Vector key = keys.get(parts);
      if (key == null) {
        List<Vector> columns = new ArrayList<>();
        for (Wiring.Part part : parts) {
          columns.add(makings.computeIfAbsent(part, LeaderKeys.this::rewritten).of(this));
        }
        key = KeyVectors.combine(columns);
        keys.put(parts, key);
      }
      return key;
    }

    /** The sum over all batches shows whether a second reading has the rows that the scan had. */
    long checksum() throws IOException {
      long sum = KeyVectors.checksum(batch.origins, batch.times.micros);
      for (int step : labels) {
        sum += KeyVectors.checksum(batch.origins, hashes(step));
      }
      return sum;
    }
  }

  private Making rewritten(Wiring.Part part) {
    int place = own.indexOf(part.column());
    Making plain = part.step() == Wiring.LEADER ? of -> of.batch.keys.column(place) : ofStep(part);
    KeySteps steps = new KeySteps(part.keyAs());
    Bytes room = new Bytes();
    return part.keyAs().isEmpty()
        ? plain
        : of -> {
          Vector keys = plain.of(of);
          return KeyVectors.map(
              keys,
              row ->
                  requireNonNullElse(steps.apply(KeyVectors.text(keys, row, room)), new Slice()));
        };
  }

  private Making ofStep(Wiring.Part part) {
    List<Column> columns = layout.added(part.step());
    int place = columns.stream().map(Column::name).toList().indexOf(part.column());
    if (place < 0) {
      return of -> KeyVectors.nulls(of.batch.size);
    }
    Column column = columns.get(place);
    Reading reading = layout.reading(part.step() + 1);
    if (column.type().isSigned() && reading.spec().nulls().isEmpty()) {
      return of -> of.added(part.step()).column(place);
    }
    KeyValues spelling = new KeyValues(reading.spec());
    Bytes room = new Bytes();
    return of -> {
      Vector values = of.added(part.step()).column(place);
      return KeyVectors.map(
          values,
          row -> {
            Object value = VectorValues.of(column, values, row);
            Slice key = spelling.of(reading.isNull(value) ? null : value, room);
            if (key == null) {
              throw badInput(
                  "'%s' has '%.60s', which cannot be a later step's key.",
                  part.column(), Values.text(value));
            }
            return key;
          });
    };
  }
}
