package dev.tenon.rest;

import dev.tenon.api.Block;
import dev.tenon.api.Page;
import dev.tenon.api.dataset.BlockFilter;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.dataset.Datasets;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Path("/api/v1/datasets")
@Produces(MediaType.APPLICATION_JSON)
public final class DatasetsResource {
  private final Datasets datasets;

  DatasetsResource(Datasets datasets) {
    this.datasets = datasets;
  }

  @GET
  @Operation(summary = "List datasets, newest first, or find the one at a path.")
  public Page<DatasetView> list(
      @QueryParam("path") @Nullable String path,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return path == null
        ? datasets.list(after, limit)
        : new Page<>(Stream.ofNullable(datasets.at(path)).toList(), null);
  }

  @GET
  @Path("{job}")
  @Operation(summary = "Show the dataset that a job has written or indexed.")
  public DatasetView show(@PathParam("job") long job) {
    return datasets.show(job);
  }

  @GET
  @Path("{job}/blocks")
  @Operation(summary = "Search a dataset's block index. A page may be short and still have a next.")
  public Page<Block> blocks(
      @PathParam("job") long job,
      @QueryParam("partition") @Nullable Integer partition,
      @QueryParam("number") @Nullable Integer number,
      @QueryParam("id") @Nullable String id,
      @QueryParam("from") @Nullable Long from,
      @QueryParam("to") @Nullable Long to,
      @QueryParam("after") @Nullable String after,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return datasets.blocks(job, new BlockFilter(partition, number, id, from, to), after, limit);
  }
}
