/**
 * Parquet, through parquet-java's encoders and decoders. Between reading and writing, a row is
 * packed into bytes, so that the engine can move it like any other. Internal.
 */
@NullMarked
package dev.tenon.formats.parquet;

import org.jspecify.annotations.NullMarked;
