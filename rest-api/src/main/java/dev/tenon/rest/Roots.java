package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import java.nio.file.Path;
import java.util.List;

/**
 * The master's early check of a path, by its name. Workers check again, through links, where they
 * open it.
 */
record Roots(List<Path> folders) {
  void check(String path) {
    if (!Limits.isPath(path)
        || !Limits.isAbsolute(path)
        || folders.stream().noneMatch(Path.of(path).normalize()::startsWith)) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          path
              + " is not an absolute path inside the master's roots "
              + folders
              + "; start the master and the workers with a --root that holds it.");
    }
  }
}
