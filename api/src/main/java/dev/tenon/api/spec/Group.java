package dev.tenon.api.spec;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a component as a record of more options. Users write those side by side with the
 * holder's own.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Group {
  /** What their names have in front, as {@code follower} in {@code followerWhere}. */
  String prefix() default "";

  /** The components that this holder does not offer. */
  String[] without() default {};
}
