package dev.tenon.api.spec;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a record of options a builder, which its own {@code builder} method starts from the
 * declared defaults.
 */
@Retention(RetentionPolicy.SOURCE)
@Target(ElementType.TYPE)
@RecordBuilder.Template(
    options =
        @RecordBuilder.Options(
            addStaticBuilder = false,
            enableWither = false,
            enableGetters = false,
            inheritComponentAnnotations = false,
            prefixEnclosingClassNames = false))
public @interface WithBuilder {}
