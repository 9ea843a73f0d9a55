package dev.tenon.api.join;

/** Of output. {@code SNAPPY} is for Parquet alone, and {@code ZLIB} for the other formats. */
public enum Compression {
  NONE,
  GZIP,
  ZLIB,
  ZSTD,
  SNAPPY
}
