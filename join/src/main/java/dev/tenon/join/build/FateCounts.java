package dev.tenon.join.build;

/** Counts rows by the fate of a leader row. */
final class FateCounts {
  long kept;
  long outside;
  long censored;

  void add(BuildPlan.Fate fate) {
    switch (fate) {
      case KEPT -> kept++;
      case OUTSIDE -> outside++;
      case CENSORED -> censored++;
    }
  }
}
