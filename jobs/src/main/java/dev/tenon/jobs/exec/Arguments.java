package dev.tenon.jobs.exec;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.exec.ExecSpec;
import dev.tenon.formats.input.Listing;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;

/** The arguments that a spec stands for. */
final class Arguments {
  /** The planner holds every run's result at once, each failure with its output. */
  private static final int MAX_RUNS = 100_000;

  private static final int MAX_FILE_BYTES = 16 << 20;

  private Arguments() {}

  static List<String> of(ExecSpec spec, Storage storage) throws IOException {
    List<String> arguments = spec.arguments();
    if (spec.input() != null) {
      arguments = Listing.of(storage, spec.input()).files().stream().map(InputFile::path).toList();
    } else if (spec.argumentsFile() != null) {
      arguments = lines(storage, Path.of(spec.argumentsFile()));
    }
    if (arguments.size() > MAX_RUNS) {
      throw badInput(
          "A job runs at most %,d commands, not %,d; split it.", MAX_RUNS, arguments.size());
    }
    arguments.forEach(ExecSpec::checkArgument);
    return arguments;
  }

  private static List<String> lines(Storage storage, Path file) throws IOException {
    if (storage.describe(file).size() > MAX_FILE_BYTES) {
      throw badInput("%s has over %d MB of arguments; split it.", file, MAX_FILE_BYTES >> 20);
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(storage.readAll(file))).toString();
      return text.replaceFirst("^\uFEFF", "").lines().filter(line -> !line.isEmpty()).toList();
    } catch (CharacterCodingException e) {
      throw badInput("%s is not UTF-8; save it as that, with an argument on each line.", file);
    }
  }
}
