package dev.tenon.tracker.jobs;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.BlockFilter;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.JobOutput;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Datasets on the ledger. */
public final class StoredDatasets implements Datasets {
  private final Ledger ledger;
  private final Jobs jobs;
  private final BlockIndex index;

  public StoredDatasets(Ledger ledger, Jobs jobs, BlockIndex index) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.index = index;
  }

  void declare(long job, Dataset dataset) {
    ledger.update(
        Key.dataset(job), Dataset.class, () -> new Dataset("", List.of()), old -> dataset);
    OutputClaims claims = new OutputClaims(ledger, jobs);
    // An index is of its moment, and must not hide a join that still writes there.
    if (jobs.get(job).request().type().equals(FeedSpec.INDEX)) {
      claims.add(job, dataset.folders());
      return;
    }
    for (String key : Key.datasetPaths(dataset)) {
      // A job that has blocks here and made no claim is known by this entry alone, which is about
      // to change.
      ledger
          .find(key, Long.class)
          .filter(other -> other < job && jobs.output(other).equals(JobOutput.NONE))
          .flatMap(this::find)
          .filter(other -> other.extent().blocks() > 0)
          .ifPresent(other -> claims.add(other.job(), other.folders()));
      ledger.update(key, Long.class, () -> 0L, old -> old < job ? Long.valueOf(job) : old);
    }
  }

  @Override
  public Page<DatasetView> list(@Nullable String after, int limit) {
    Page<Long> ids = ledger.newest(Key.DATASETS, after, limit);
    Map<Long, Dataset> datasets = ledger.findAll(ids.items(), Key::dataset, Dataset.class);
    LongFunction<JobOutput> outputs = jobs.outputs(ids.items());
    return new Page<>(
        ids.items().stream()
            .flatMap(
                id ->
                    Optional.ofNullable(datasets.get(id))
                        .flatMap(dataset -> view(id, dataset, outputs.apply(id)))
                        .stream())
            .toList(),
        ids.next());
  }

  @Override
  public DatasetView show(long job) {
    return find(job)
        .orElseThrow(
            () ->
                new TenonException(ErrorCode.NOT_FOUND, "There is no dataset of job " + job + "."));
  }

  @Override
  public Map<Integer, DatasetView.Extent> partitions(long job) {
    return index.extents(jobs.get(job).id());
  }

  @Override
  public @Nullable DatasetView at(String path) {
    DatasetView latest =
        ledger.find(Key.datasetPath(path), Long.class).flatMap(this::find).orElse(null);
    if (latest == null
        || latest.state() == JobView.State.RUNNING
        || latest.state() == JobView.State.SUCCEEDED
        || !jobs.output(latest.job()).equals(JobOutput.NONE)) {
      return latest;
    }
    // It ended before it had replaced anything, so what it found is still there.
    return latest.folders().stream()
        .flatMap(folder -> new OutputClaims(ledger, jobs).writers(folder).stream())
        .flatMap(job -> find(job.id()).stream())
        .filter(
            dataset ->
                Key.datasetPaths(new Dataset(dataset.path(), dataset.folders()))
                    .contains(Key.datasetPath(path)))
        .max(Comparator.comparingLong(DatasetView::job))
        .orElse(latest);
  }

  @Override
  public Page<Block> blocks(long job, BlockFilter filter, @Nullable String after, int limit) {
    return index.list(jobs.get(job).id(), filter, after, limit);
  }

  private Optional<DatasetView> find(long id) {
    return ledger
        .find(Key.dataset(id), Dataset.class)
        .flatMap(dataset -> view(id, dataset, jobs.output(id)));
  }

  private Optional<DatasetView> view(long id, Dataset dataset, JobOutput output) {
    return jobs.find(id)
        .map(
            job -> {
              Collection<DatasetView.Extent> extents = index.extents(id).values();
              return new DatasetView(
                  id,
                  dataset.path(),
                  dataset.folders(),
                  job.end() == null ? JobView.State.RUNNING : job.end().state(),
                  extents.size(),
                  extents.stream().reduce(DatasetView.Extent.NONE, DatasetView.Extent::plus),
                  output.replacedBy());
            });
  }
}
