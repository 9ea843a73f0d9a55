package dev.tenon.cli;

import static dev.tenon.cli.Processes.PATIENCE;
import static org.assertj.core.api.Assertions.fail;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Kills a process of the release at a chosen point. A test that polled could come after the end. So
 * a debugger stops the process each time that it is about to publish a file, and looks then.
 */
final class ReleaseCrash {
  private ReleaseCrash() {}

  /** Holds as soon as this side has the block's meta, which the other side may still lack. */
  static BooleanSupplier afterBlock(Path side, int partition, int number) {
    String folder = String.format("partition_%04d", partition);
    Path meta =
        side.resolve(String.format("data_block/%s/joined.%s.%08d.meta", folder, folder, number));
    return () -> Files.exists(meta);
  }

  /** Starts the command, and sends it SIGKILL at the first such stop where the condition holds. */
  static void run(Processes processes, BooleanSupplier due, Object... arguments) throws Exception {
    int port = Processes.freePort();
    // One core gives one slot, so that partitions finish in order.
    processes.environment.put(
        "JAVA_OPTS",
        "-XX:ActiveProcessorCount=1 -agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:"
            + port);
    Process process = Release.OLD.start(processes, arguments);
    processes.environment.remove("JAVA_OPTS");
    processes.awaitLog(process, "Listening for transport");
    VirtualMachine debugged = attach(port);
    ClassPrepareRequest loading = debugged.eventRequestManager().createClassPrepareRequest();
    loading.addClassFilter(Files.class.getName());
    loading.enable();
    debugged.classesByName(Files.class.getName()).forEach(ReleaseCrash::stopAtEachLink);
    while (true) {
      EventSet events = debugged.eventQueue().remove(PATIENCE.toMillis());
      if (events == null || events.stream().anyMatch(VMDeathEvent.class::isInstance)) {
        fail("The process never came to the point of its crash: %s", processes.log(process));
      }
      for (Event event : events) {
        if (event instanceof ClassPrepareEvent loaded) {
          stopAtEachLink(loaded.referenceType());
        } else if (event instanceof BreakpointEvent && due.getAsBoolean()) {
          process.destroyForcibly().waitFor();
          return;
        }
      }
      events.resume();
    }
  }

  /** The release publishes each file by a hard link. */
  private static void stopAtEachLink(ReferenceType files) {
    files
        .virtualMachine()
        .eventRequestManager()
        .createBreakpointRequest(files.methodsByName("createLink").get(0).location())
        .enable();
  }

  private static VirtualMachine attach(int port) throws Exception {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.name().equals("com.sun.jdi.SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> address = socket.defaultArguments();
    address.get("hostname").setValue("127.0.0.1");
    address.get("port").setValue(String.valueOf(port));
    return socket.attach(address);
  }
}
