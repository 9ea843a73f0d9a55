package dev.tenon.api.spec;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The spellings of an option's name, and help with one that is misspelled. */
public final class Names {
  private Names() {}

  /** Turns {@code maxAge} and {@code max_age} into {@code max-age}. */
  public static String plain(String name) {
    StringBuilder plain = new StringBuilder();
    for (int at = 0; at < name.length(); at++) {
      if (startsWord(name, at)) {
        plain.append('-');
      }
      plain.append(name.charAt(at));
    }
    return plain.toString().replace('_', '-').toLowerCase(Locale.ROOT);
  }

  /** In {@code peerXHost} both capitals do, and in {@code SORT_RUN} none does. */
  private static boolean startsWord(String name, int at) {
    return at > 0
        && Character.isUpperCase(name.charAt(at))
        && Character.isLetter(name.charAt(at - 1))
        && (Character.isLowerCase(name.charAt(at - 1))
            || (at + 1 < name.length() && Character.isLowerCase(name.charAt(at + 1))));
  }

  static String camel(String plain) {
    StringBuilder camel = new StringBuilder(plain);
    for (int dash; (dash = camel.indexOf("-")) >= 0; ) {
      camel.deleteCharAt(dash).setCharAt(dash, Character.toUpperCase(camel.charAt(dash)));
    }
    return camel.toString();
  }

  /** As in "a, b or c". */
  static String either(List<String> words) {
    int last = words.size() - 1;
    return (last == 0 ? "" : String.join(", ", words.subList(0, last)) + " or ") + words.get(last);
  }

  /** It is empty if none is anything like the typed one. */
  public static Optional<String> nearest(String typed, Collection<String> names) {
    ToIntFunction<String> distance =
        name ->
            LevenshteinDistance.getDefaultInstance()
                .apply(typed.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
    return names.stream()
        .min(
            Comparator.comparingInt(distance)
                .thenComparingInt(name -> Math.abs(name.length() - typed.length())))
        .filter(name -> distance.applyAsInt(name) <= Math.max(2, typed.length() / 2));
  }

  /** The sentence that refuses a field's name. */
  public static String unknown(String typed, Collection<String> known) {
    String shown = String.format("%.80s", typed);
    return "'"
        + shown
        + "' is not known here; "
        + nearest(shown, known)
            .map(near -> "did you mean '" + near + "'?")
            .orElseGet(() -> "the fields are " + String.join(", ", known) + ".");
  }
}
