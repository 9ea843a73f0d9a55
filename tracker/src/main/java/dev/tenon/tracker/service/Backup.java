package dev.tenon.tracker.service;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.storage.Storage;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.state.Admissions;
import dev.tenon.tracker.state.Job;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/** The tracker's entries as a file: gzipped JSON lines, of which the first names the format. */
public final class Backup {
  private static final String FORMAT = "tenon-backup";
  private static final int VERSION = 1;

  /** More than a job can have been retried between its backup and the restore. */
  private static final int LEAST_ROUNDS_AHEAD = 1000;

  private static final int MOST_ROUNDS_AHEAD = 1_000_000;

  private record Header(String format, int version) {}

  private record Line(String key, long version, String json) {}

  private Backup() {}

  /** After a failure the stream lacks gzip's trailer, so that nobody takes it for whole. */
  static void write(Entries entries, OutputStream out) throws IOException {
    Writer lines = new BufferedWriter(new OutputStreamWriter(new GZIPOutputStream(out), UTF_8));
    lines.write(Json.of(new Header(FORMAT, VERSION)) + "\n");
    entries.snapshot(
        (key, entry) -> lines.write(Json.of(new Line(key, entry.version(), entry.json())) + "\n"));
    lines.close();
  }

  /** Gives the entries as they were, and returns their number. Refuses a file that is not whole. */
  public static long read(Path file, Entries.Sink sink) throws IOException {
    try (InputStream in = Storage.anywhere().read(file);
        BufferedReader lines =
            new BufferedReader(new InputStreamReader(new GZIPInputStream(in), UTF_8))) {
      String header = String.valueOf(lines.readLine());
      if (!header.equals(Json.of(new Header(FORMAT, VERSION)).toString())) {
        throw badInput(
            header.contains(FORMAT)
                ? "%s was written by a newer Tenon; restore it with that one."
                : "%s is no backup; 'tenon backup' makes one.",
            file);
      }
      long count = 0;
      for (String text = lines.readLine(); text != null; text = lines.readLine(), count++) {
        Line line = Json.parse(text, Line.class);
        sink.accept(line.key(), new Entries.Entry(line.version(), line.json()));
      }
      return count;
    } catch (EOFException | ZipException e) {
      throw badInput("%s is no whole backup (%s); take or copy it again.", file, e.getMessage());
    }
  }

  /**
   * Gives the entries for a new store. Unfinished jobs move on by many rounds, so that no lease
   * from before holds: neither one in the backup, nor one given out after it. The number is random,
   * so that two restores of one backup differ too.
   */
  public static void restore(Path file, Entries.Sink sink) throws IOException {
    int rounds = ThreadLocalRandom.current().nextInt(LEAST_ROUNDS_AHEAD, MOST_ROUNDS_AHEAD);
    read(
        file,
        (key, entry) ->
            sink.accept(
                key, new Entries.Entry(entry.version(), restored(key, entry.json(), rounds))));
  }

  private static String restored(String key, String json, int rounds) {
    if (key.equals(Key.ADMISSIONS)) {
      return Json.of(Json.parse(json, Admissions.class).restore(rounds)).toString();
    }
    if (!key.startsWith(Key.JOBS)) {
      return json;
    }
    try {
      return Json.of(Json.parse(json, Job.class).restore(rounds)).toString();
    } catch (TenonException damaged) {
      // The master fails that one job when it meets the entry.
      return json;
    }
  }
}
