package dev.tenon.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          "api",
          List.of(),
          "storage",
          List.of("api"),
          "formats",
          List.of("api", "storage"),
          "engine",
          List.of("api", "storage", "formats"),
          "jobs",
          List.of("api", "storage", "formats", "engine"),
          "tracker",
          List.of("api", "storage", "formats"),
          "peer",
          List.of("api", "storage", "formats", "engine", "jobs"),
          "worker",
          List.of("api", "tracker", "storage", "formats"),
          "rest",
          List.of("api", "tracker"));

  @Test
  void modulesKeepTheirArrows() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    JavaClasses classes =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.tenon");
    for (String module :
        List.of("storage", "formats", "engine", "jobs", "peer", "tracker", "worker", "rest")) {
      slices()
          .matching("dev.tenon.(**)")
          .should()
          .beFreeOfCycles()
          .check(classes.that(JavaClass.Predicates.resideInAPackage("dev.tenon." + module + "..")));
    }
    MAY_USE.forEach(
        (module, allowed) ->
            noClasses()
                .that()
                .resideInAPackage("dev.tenon." + module + "..")
                .should()
                .dependOnClassesThat(
                    JavaClass.Predicates.resideInAPackage("dev.tenon..")
                        .and(
                            JavaClass.Predicates.resideOutsideOfPackages(
                                Stream.concat(Stream.of(module), allowed.stream())
                                    .map(name -> "dev.tenon." + name + "..")
                                    .toArray(String[]::new))))
                .check(classes));
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.tenon.tracker.cluster", "dev.tenon.tracker")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.hazelcast..")
        .check(classes);
    noClasses()
        .that()
        .resideInAnyPackage("dev.tenon.tracker.state")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.nio..",
            "java.sql..",
            "java.time..",
            "dev.tenon.tracker.ledger..",
            "dev.tenon.tracker.service..")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(classes);
  }
}
