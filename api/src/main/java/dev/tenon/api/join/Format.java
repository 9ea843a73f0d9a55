package dev.tenon.api.join;

/** How records are laid out in a file. */
public enum Format {
  TFRECORD,
  CSV,
  PARQUET,
  JSONL
}
