package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.formats.csv.Csv;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Prints an aggregation's groups, which may be more than memory holds. */
record GroupsText(List<String> headings, AggregateReport report) {
  private static final int TABLE_ROWS = 1000;
  private static final JsonFactory PARSERS = new JsonFactory();

  void json(PrintWriter out) {
    String counts =
        Json.of(
                new AggregateReport(
                    report.rows(),
                    report.invalid(),
                    report.firstInvalid(),
                    report.warning(),
                    report.groupCount(),
                    null,
                    null))
            .toString();
    try (Stream<String> groups = groups()) {
      out.print("{\"groups\":[");
      for (Iterator<String> each = groups.iterator(); each.hasNext(); ) {
        out.print(each.next());
        out.print(each.hasNext() ? "," : "");
      }
      out.println("]," + counts.substring(1));
    }
  }

  void csv(PrintWriter out) {
    Bytes line = new Bytes();
    try (Stream<String> groups = groups()) {
      Stream.concat(Stream.of(headings), groups.map(this::cells))
          .forEachOrdered(
              cells -> {
                Csv.putRow(cells, line.clear());
                line.length -= "\r\n".length();
                out.println(line);
              });
    }
  }

  void table(PrintWriter out) {
    try (Stream<String> groups = groups()) {
      out.println(
          Terminal.table(
              Stream.concat(Stream.of(headings), groups.limit(TABLE_ROWS).map(this::cells))
                  .toList()));
    }
    if (report.groupCount() > TABLE_ROWS) {
      out.println(
          "... and "
              + Terminal.count(report.groupCount() - TABLE_ROWS, "more group")
              + "; --csv and --json print them all.");
    }
  }

  /** A group's fields stand in the order of the headings. */
  private List<String> cells(String group) {
    List<String> cells = new ArrayList<>();
    try (JsonParser in = PARSERS.createParser(group)) {
      in.nextToken();
      for (JsonToken value = in.nextValue(); value.isScalarValue(); value = in.nextValue()) {
        cells.add(
            switch (value) {
              case VALUE_NULL -> "";
              case VALUE_NUMBER_FLOAT -> in.getDecimalValue().toPlainString();
              default -> in.getText();
            });
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return cells;
  }

  /** Each as a JSON object. */
  private Stream<String> groups() {
    if (report.file() == null) {
      return requireNonNull(report.groups()).stream().map(Json::toString);
    }
    Storage storage = Storage.anywhere();
    Path file = Path.of(report.file());
    if (!storage.exists(file)) {
      throw new TenonException(
          ErrorCode.FAILED,
          "The "
              + Terminal.count(report.groupCount(), "group")
              + " are in "
              + file
              + ", which this machine does not see; read that file where the workers run.");
    }
    try {
      BufferedReader in = new BufferedReader(new InputStreamReader(storage.read(file), UTF_8));
      return in.lines()
          .onClose(
              () -> {
                try {
                  in.close();
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
