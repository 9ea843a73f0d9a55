package dev.tenon.api.join;

public enum Compression {
  NONE,
  GZIP,
  ZLIB
}
