package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import dev.tenon.peer.proto.Verdict;
import dev.tenon.records.proto.DataBlockMeta;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The peer protocol keeps the release's methods, messages and numbers. */
@Tag("heavy")
class ReleaseProtocolTest {
  @Test
  void thePeerProtocolOnlyGrows() throws Exception {
    assertOnlyGrown("dev.tenon.peer.proto.Verdict", Verdict.getDescriptor());
  }

  /** A meta crosses to the peer as bytes, and is stored as text with its fields' names. */
  @Test
  void aBlockMetaOnlyGrows() throws Exception {
    assertOnlyGrown("dev.tenon.records.proto.DataBlockMeta", DataBlockMeta.getDescriptor());
  }

  /** Compares the whole files that define a message. */
  private static void assertOnlyGrown(String releasedClass, Descriptor message) throws Exception {
    List<String> now = facts(message.getFile());
    try (URLClassLoader release = Release.classes()) {
      Object old = release.loadClass(releasedClass).getMethod("getDescriptor").invoke(null);
      assertThat(facts(((Descriptor) old).getFile()))
          .isNotEmpty()
          .filteredOn(fact -> !now.contains(fact))
          .as("what is gone")
          .isEmpty();
    }
  }

  private static List<String> facts(FileDescriptor file) {
    List<String> facts = new ArrayList<>();
    for (ServiceDescriptor service : file.getServices()) {
      for (MethodDescriptor method : service.getMethods()) {
        facts.add(
            String.format(
                "%s(%s%s) returns (%s%s)",
                method.getFullName(),
                method.isClientStreaming() ? "stream " : "",
                method.getInputType().getName(),
                method.isServerStreaming() ? "stream " : "",
                method.getOutputType().getName()));
      }
    }
    file.getEnumTypes().forEach(type -> add(type, facts));
    file.getMessageTypes().forEach(type -> add(type, facts));
    return facts;
  }

  private static void add(EnumDescriptor type, List<String> facts) {
    type.getValues().forEach(value -> facts.add(value.getFullName() + " = " + value.getNumber()));
  }

  private static void add(Descriptor message, List<String> facts) {
    for (FieldDescriptor field : message.getFields()) {
      facts.add(
          String.format(
              "%s = %d: %s %s %s",
              field.getFullName(),
              field.getNumber(),
              field.isRepeated() ? "repeated" : field.hasPresence() ? "optional" : "plain",
              field.getType(),
              field.toProto().getTypeName()));
    }
    message.getEnumTypes().forEach(type -> add(type, facts));
    message.getNestedTypes().forEach(type -> add(type, facts));
  }
}
