package dev.tenon.jobs.exec;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.exec.ExecSpec;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program with its fixed words, and the place among them of a job's argument. */
public final class Program {
  private static final String PLACE = "{}";
  private static final Pattern WORD =
      Pattern.compile("\\s*+((?:[^\\s'\"]++|'[^']*'|\"[^\"]*\")++)");
  private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
  private static final Pattern NEGATIVE = Pattern.compile("-[0-9.]+([eE][-+]?[0-9]+)?");

  private final List<String> words;

  private Program(List<String> words) {
    this.words = List.copyOf(words);
  }

  /** Reads entries of the form {@code NAME=PROGRAM WORD...}. */
  public static Map<String, Program> named(List<String> entries) {
    Map<String, Program> programs = new TreeMap<>();
    for (String entry : entries) {
      String[] parts = entry.split("=", 2);
      if (parts.length < 2) {
        throw badInput("--command '%s' needs a name; write it like 'check=gzip -t {}'.", entry);
      }
      ExecSpec.commandLabel(parts[0]);
      if (programs.put(parts[0], parse(parts[1])) != null) {
        throw badInput("Two commands are named %s; rename one.", parts[0]);
      }
    }
    return programs;
  }

  /** Quotes group words, and nothing else is special. The program is looked up now, and once. */
  public static Program parse(String line) {
    List<String> words = split(line.strip());
    if (words.isEmpty() || words.get(0).contains(PLACE) || line.indexOf(0) >= 0) {
      throw badInput("The command '%s' must start with a fixed program, as in 'gzip -t {}'.", line);
    }
    // Such a word is most likely a script, in which an argument would become code.
    if (words.stream().anyMatch(word -> word.contains(PLACE) && !word.matches("\\S+"))) {
      throw badInput(
          "The command '%s' has {} inside a longer text; give {} as a word of its own, which a"
              + " script reads as \"$1\".",
          line);
    }
    String name = words.get(0);
    words.set(
        0,
        find(name)
            .orElseThrow(
                () ->
                    badInput("%s is no program here; give its path, and make it executable.", name))
            .toString());
    if (words.stream().noneMatch(word -> word.contains(PLACE))) {
      words.add(PLACE);
    }
    return new Program(words);
  }

  private static List<String> split(String line) {
    List<String> words = new ArrayList<>();
    Matcher word = WORD.matcher(line);
    for (int at = 0; at < line.length(); at = word.end()) {
      if (!word.region(at, line.length()).lookingAt()) {
        throw badInput("The command '%s' has a quote that is not closed; close it.", line);
      }
      words.add(QUOTED.matcher(word.group(1)).replaceAll("$1$2"));
    }
    return words;
  }

  /** As an absolute path, since it is started in another folder. */
  static Optional<Path> find(String name) {
    Stream<Path> places =
        name.contains("/")
            ? Stream.of(Path.of(name))
            : Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, name));
    return places
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .map(Path::toAbsolutePath)
        .findFirst();
  }

  /** Many programs have an option that runs another program, so a job may not choose options. */
  boolean wouldReadAsOption(String argument) {
    return words.stream()
        .takeWhile(word -> !word.equals("--"))
        .filter(word -> word.startsWith(PLACE))
        .map(word -> word.replace(PLACE, argument))
        .anyMatch(word -> word.startsWith("-") && !NEGATIVE.matcher(argument).matches());
  }

  List<String> with(String argument) {
    return Stream.concat(
            Stream.of(words.get(0)),
            words.stream().skip(1).map(word -> word.replace(PLACE, argument)))
        .toList();
  }
}
