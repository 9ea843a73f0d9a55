package dev.tenon.api.spec;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a component of a spec as an option. Its flag, its field in YAML and REST, its place in
 * the form, its keyword in Python and its row in the reference all follow from this and from the
 * component's name and type.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Option {
  /** What a text or a number stands for. The read token sees every text but {@link #DATA}. */
  enum Content {
    /**
     * It may hold values from the rows, as a condition does. A list of these is never split at
     * commas.
     */
    DATA,
    COLUMN,
    NAME,
    TIME,
    ZONE,
    /** A number of bytes, which can be typed as in {@code 512m}. */
    SIZE,
    /** Something that is read. */
    PATH,
    /** A folder that is written. */
    DIR
  }

  enum Trait {
    REQUIRED,
    /** The form shows it before the fold. */
    COMMON,
    /** It changes no byte of the output, so a job that resumes may have another value. */
    HARMLESS,
    /** It settles two readings, so a join that has stopped for them may gain it. */
    SETTLES,
    /** Both parties must have the same value. */
    PEER_EQUAL,
    /**
     * Between two parties the follower's value holds, and the leader's is compared only if it is
     * given.
     */
    FOLLOWER_DECIDES,
    /** A join's follower does not take it over from the leader. */
    LEADER_ONLY,
    /** A list that is null unless it is given, since an empty one means something else. */
    NULLABLE
  }

  Content value() default Content.DATA;

  String help();

  /** The default, as a user would type it. */
  String otherwise() default "";

  /** The flag without its dashes, where that is not the component's name. */
  String flag() default "";

  /** What the help calls the value, where its type does not say enough. */
  String label() default "";

  /** The value of the flag when it stands alone. */
  String alone() default "";

  /** The only words that a text can be. For a span, these are words beside its usual forms. */
  String[] choices() default {};

  double min() default Double.NEGATIVE_INFINITY;

  double max() default Double.POSITIVE_INFINITY;

  Trait[] traits() default {};
}
