package dev.tenon.storage;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** The bytes of one file, from any offset. */
public interface FileBytes {
  /** For messages. */
  Path path();

  long size();

  /** Whether each read is a request to another machine. */
  default boolean isRemote() {
    return false;
  }

  /** For a reader that expects to stop near {@code until}. */
  InputStream stream(long from, long until) throws IOException;

  void read(long from, byte[] into, int at, int length) throws IOException;

  static FileBytes of(Storage storage, InputFile file) {
    return new FileBytes() {
      @Override
      public Path path() {
        return file.toPath();
      }

      @Override
      public long size() {
        return file.size();
      }

      @Override
      public boolean isRemote() {
        return storage.isRemote(path());
      }

      @Override
      public InputStream stream(long from, long until) throws IOException {
        return storage.stream(file, from, until);
      }

      @Override
      public void read(long from, byte[] into, int at, int length) throws IOException {
        storage.read(path(), from, into, at, length);
      }
    };
  }

  static FileBytes of(Path name, byte[] bytes) {
    return new FileBytes() {
      @Override
      public Path path() {
        return name;
      }

      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public InputStream stream(long from, long until) {
        return new ByteArrayInputStream(bytes, (int) from, bytes.length);
      }

      @Override
      public void read(long from, byte[] into, int at, int length) {
        System.arraycopy(bytes, (int) from, into, at, length);
      }
    };
  }
}
