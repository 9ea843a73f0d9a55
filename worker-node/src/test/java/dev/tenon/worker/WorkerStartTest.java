package dev.tenon.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.Services;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkerStartTest {
  @Test
  void aClusterThatDoesNotAnswerAtFirstIsAskedAgain() {
    AtomicInteger calls = new AtomicInteger();
    try (Services services = Services.inProcess()) {
      Link slow =
          (Link)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Link.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("listen") && calls.incrementAndGet() < 3) {
                      throw new TenonException(ErrorCode.UNAVAILABLE, "No answer.");
                    }
                    return method.invoke(services, arguments);
                  });
      Worker.start(slow, WorkerSettings.local(1 << 20), List.of()).close();
    }
    assertThat(calls).hasValue(3);
  }
}
