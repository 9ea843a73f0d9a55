package dev.tenon.tracker.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.WorkerView;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.WorkerInfo;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SourceTracksTest {
  private final Services services = Services.inProcess();

  @AfterEach
  void close() {
    services.close();
  }

  @Test
  void onlyALivingHolderHasAPartitionAndTracksEndInOrder() {
    Sources sources = services.sources();
    sources.create(SourceSpec.of("s", 2));
    for (String name : List.of("a", "b", "c")) {
      services
          .dispatch()
          .heartbeat(
              new Heartbeat(
                  WorkerView.Usage.NONE,
                  new WorkerInfo(null, name + "#1", 1, List.of(), List.of()),
                  false,
                  0,
                  List.of()));
    }
    assertThat(
            Stream.of("a", "b", "a", "c")
                .map(holder -> sources.allocate("s", Sources.Track.SYNC, holder, null)))
        .containsExactly(0, 1, 0, -1);
    assertThatThrownBy(() -> sources.allocate("s", Sources.Track.SYNC, "c", 1))
        .hasMessageContaining("to b");
    assertThatThrownBy(() -> sources.complete("s", Sources.Track.SYNC, "a", 0))
        .hasMessageContaining("may still get files");
    sources.finish("s", 0);
    assertThat(sources.allocate("s", Sources.Track.JOIN, "b", 0)).isZero();
    assertThatThrownBy(() -> sources.complete("s", Sources.Track.JOIN, "b", 0))
        .hasMessageContaining("has not synced");
    services.dispatch().leave("a#1");
    assertThat(sources.allocate("s", Sources.Track.SYNC, "c", null)).isZero();
    assertThatThrownBy(() -> sources.complete("s", Sources.Track.SYNC, "a", 0))
        .hasMessageContaining("only the holder");
    Stream.of(1, 2).forEach(again -> sources.complete("s", Sources.Track.SYNC, "c", 0));
    assertThat(sources.complete("s", Sources.Track.JOIN, "b", 0).partitions().get(0).join().step())
        .isEqualTo(SourceView.Step.DONE);
  }
}
