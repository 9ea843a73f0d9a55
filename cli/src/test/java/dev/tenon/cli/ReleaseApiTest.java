package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavaDocLikeClassFilter;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiCompatibilityChangeType;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program that was written or compiled for the release's Java API still builds and links. */
@Tag("heavy")
class ReleaseApiTest {
  private static final int JAVA_17_CLASS_VERSION = 61;
  private static final String NOT_FOR_USERS = "Tenon implements this interface and adds to it";

  /** What breaks only the classes that implement an interface. */
  private static final Set<JApiCompatibilityChangeType> ADDITIONS =
      Set.of(
          JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE,
          JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE);

  @Test
  void theApiIsCompatibleInSourceAndBinary() throws IOException {
    List<JApiClass> types = compare();
    assertThat(types)
        .filteredOn(type -> type.getOldClass().isPresent())
        .extracting(JApiClass::getFullyQualifiedName)
        .contains("dev.tenon.api.Json", "dev.tenon.api.spi.Plan$Task", "dev.tenon.tracker.Tenon");
    List<String> breaks = new ArrayList<>();
    for (JApiClass type : types) {
      if (type.getOldClass().isPresent()) {
        breaks.addAll(breaks(type));
      }
    }
    assertThat(breaks).isEmpty();
  }

  @Test
  void everyClassRunsOnJava17() throws IOException {
    assertThat(ownClasses())
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat((int) ByteBuffer.wrap(type.asByteSource().read()).getShort(6))
                    .as("the class file version of %s", type)
                    .isLessThanOrEqualTo(JAVA_17_CLASS_VERSION));
  }

  private static List<JApiClass> compare() throws IOException {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.getFilters().getIncludes().add(new JavadocLikePackageFilter("dev.tenon.api", false));
    options.getFilters().getIncludes().add(new JavaDocLikeClassFilter("dev.tenon.tracker.Tenon"));
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(Release.jars().stream().map(Path::toString).toList());
    options.setNewClassPath(
        List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
    List<JApiCmpArchive> released =
        Release.jars().stream()
            .filter(jar -> jar.endsWith("tenon-api.jar") || jar.endsWith("tenon-tracker.jar"))
            .map(jar -> new JApiCmpArchive(jar.toFile(), "old"))
            .toList();
    return new JarArchiveComparator(options)
        .compare(released, List.of(new JApiCmpArchive(ownJar(), "new", "tenon.jar")));
  }

  private static List<String> breaks(JApiClass type) throws IOException {
    List<JApiCompatibility> parts = new ArrayList<>(List.of(type, type.getSuperclass()));
    parts.addAll(type.getInterfaces());
    parts.addAll(type.getConstructors());
    parts.addAll(type.getMethods());
    parts.addAll(type.getFields());
    List<String> breaks = new ArrayList<>();
    for (JApiCompatibility part : parts) {
      for (JApiCompatibilityChange change : part.getCompatibilityChanges()) {
        boolean compatible = change.isBinaryCompatible() && change.isSourceCompatible();
        if (!compatible && !(ADDITIONS.contains(change.getType()) && mayGrow(type))) {
          breaks.add(change.getType() + " in " + type.getFullyQualifiedName() + ": " + part);
        }
      }
    }
    return breaks;
  }

  /** The release's javadoc decides, since that is what users read before they implemented it. */
  private static boolean mayGrow(JApiClass type) throws IOException {
    Path source =
        Release.home()
            .resolve("api/src/main/java")
            .resolve(type.getFullyQualifiedName().replace('.', '/') + ".java");
    return Files.exists(source)
        && Files.readString(source).replaceAll("[\\s*]+", " ").contains(NOT_FOR_USERS);
  }

  /** Japicmp reads jars, and {@code mvn test} makes none. */
  private static byte[] ownJar() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes)) {
      for (ClassPath.ClassInfo type : ownClasses()) {
        jar.putNextEntry(new JarEntry(type.getResourceName()));
        type.asByteSource().copyTo(jar);
      }
    }
    return bytes.toByteArray();
  }

  private static List<ClassPath.ClassInfo> ownClasses() throws IOException {
    return ClassPath.from(ClassLoader.getSystemClassLoader()).getAllClasses().stream()
        .filter(type -> type.getName().startsWith("dev.tenon."))
        .toList();
  }
}
