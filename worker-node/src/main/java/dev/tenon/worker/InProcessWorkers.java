package dev.tenon.worker;

import dev.tenon.api.spi.JobType;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.LocalWorkers;
import java.util.List;
import java.util.stream.Stream;

/** A worker with its user's rights, for {@code Tenon.inProcess}. */
public final class InProcessWorkers implements LocalWorkers {
  @Override
  public Runnable start(Link link, List<JobType> types) {
    Stream<JobType> others =
        Worker.installedTypes().stream()
            .filter(found -> types.stream().noneMatch(given -> given.name().equals(found.name())));
    return Worker.start(
            link,
            WorkerSettings.local(WorkerSettings.defaultMemory()),
            Stream.concat(types.stream(), others).toList())
        ::close;
  }
}
