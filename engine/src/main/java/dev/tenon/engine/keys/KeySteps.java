package dev.tenon.engine.keys;

import static dev.tenon.api.TenonException.badInput;

import com.google.i18n.phonenumbers.NumberParseException;
import com.google.i18n.phonenumbers.PhoneNumberUtil;
import com.google.i18n.phonenumbers.Phonenumber.PhoneNumber;
import com.google.protobuf.ByteString;
import dev.tenon.formats.block.Digest;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What {@code --key-as} does to the values of one key column. It is for one thread. */
public final class KeySteps {
  /** Unicode's spaces, and the two invisible characters that copied text often brings along. */
  private static final String BLANKS =
      " \t\n"
          + "\013\f\r"
          + "\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\u200b\ufeff";

  private static final String PHONE = "phone:";
  private static final String HASH = "sha256";

  private final List<Rewrite> rewrites;
  private final Bytes result = new Bytes();

  /** Returns null for a value that it cannot read. */
  private interface Rewrite {
    @Nullable ByteString of(ByteString value);
  }

  /** The steps are those of {@link #ofColumn}. */
  public KeySteps(List<String> steps) {
    rewrites = steps.stream().map(KeySteps::rewrite).toList();
  }

  /**
   * Of the steps as typed, those that hold for a column: the plain ones, and each {@code
   * COLUMN=STEP} that names it.
   */
  public static List<String> ofColumn(List<String> typed, String column) {
    return typed.stream()
        .filter(step -> columnOf(step).map(column::equals).orElse(true))
        .map(KeySteps::stepOf)
        .toList();
  }

  public static boolean hashes(List<String> typed) {
    return typed.stream().anyMatch(step -> stepOf(step).equals(HASH));
  }

  private static String stepOf(String typed) {
    return typed.substring(typed.lastIndexOf('=') + 1);
  }

  private static Optional<String> columnOf(String step) {
    return Optional.of(step.lastIndexOf('='))
        .filter(at -> at >= 0)
        .map(at -> step.substring(0, at));
  }

  /**
   * Refuses an unknown step, and one for another column than these. A lone "none" stands for no
   * step.
   */
  public static List<String> checked(List<String> typed, List<String> columns, String flag) {
    if (typed.equals(List.of("none"))) {
      return List.of();
    }
    for (String step : typed) {
      rewrite(stepOf(step));
      if (!columnOf(step).map(columns::contains).orElse(true)) {
        throw badInput(
            "The step '%.80s' names none of this side's key columns, %s; give the side its steps"
                + " with %s.",
            step, columns, flag);
      }
    }
    return typed;
  }

  private static Rewrite rewrite(String step) {
    if (step.startsWith(PHONE)) {
      String region = step.substring(PHONE.length()).toUpperCase(Locale.ROOT);
      if (!PhoneNumberUtil.getInstance().getSupportedRegions().contains(region)) {
        throw badInput(
            "'%.20s' is no region for phone numbers; give a country's two letters, as in phone:US"
                + " or phone:GB.",
            region);
      }
      return ofText(text -> international(text, region));
    }
    return switch (step) {
      case "trim" -> ofText(text -> StringUtils.strip(text, BLANKS));
      case "lower" -> ofText(text -> text.toLowerCase(Locale.ROOT));
      case HASH -> {
        MessageDigest sha256 = Digest.sha256();
        yield value ->
            ByteString.copyFromUtf8(HexFormat.of().formatHex(sha256.digest(value.toByteArray())));
      }
      default ->
          throw badInput(
              "'%.80s' is no step for a key; there are trim, lower, phone:REGION and sha256.",
              step);
    };
  }

  /** Decoding other bytes as text would make different keys equal. */
  private static Rewrite ofText(Function<String, @Nullable String> change) {
    return value -> {
      String text = value.isValidUtf8() ? change.apply(value.toStringUtf8()) : null;
      return text == null ? null : ByteString.copyFromUtf8(text);
    };
  }

  /**
   * Only the length is judged, since the list of numbers in use differs between versions, and so
   * between parties.
   */
  private static @Nullable String international(String text, String region) {
    PhoneNumberUtil phones = PhoneNumberUtil.getInstance();
    try {
      PhoneNumber number = phones.parse(text, region);
      return phones.isPossibleNumberWithReason(number)
              == PhoneNumberUtil.ValidationResult.IS_POSSIBLE
          ? phones.format(number, PhoneNumberUtil.PhoneNumberFormat.E164)
          : null;
    } catch (NumberParseException e) {
      return null;
    }
  }

  /**
   * Valid until the next call. A value that is or becomes empty stays so, and one that a step
   * cannot read gives null.
   */
  public @Nullable Slice apply(Slice value) {
    if (rewrites.isEmpty()) {
      return value;
    }
    ByteString key = ByteString.copyFrom(value.array, value.offset, value.length);
    for (Rewrite rewrite : rewrites) {
      key = key == null || key.isEmpty() ? key : rewrite.of(key);
    }
    return key == null ? null : result.clear().put(key);
  }

  /** Empty where a step cannot read it. */
  public String apply(String value) {
    return Objects.toString(apply(Bytes.of(value)), "");
  }
}
