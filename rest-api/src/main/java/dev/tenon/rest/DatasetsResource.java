package dev.tenon.rest;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tokens;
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
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@Path("/api/v1/datasets")
@Produces(MediaType.APPLICATION_JSON)
public final class DatasetsResource {
  private static final int PREVIEW_ROWS = 10;

  private final Datasets datasets;
  private final Installation installation;

  DatasetsResource(Datasets datasets, Installation installation) {
    this.installation = installation;
    this.datasets = datasets;
  }

  @GET
  @ForReadToken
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
  @ForReadToken
  @Path("{job}")
  @Operation(summary = "Show the dataset that a job has written or indexed.")
  public DatasetView show(@PathParam("job") long job) {
    return datasets.show(job);
  }

  @GET
  @ForReadToken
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

  @GET
  @ForReadToken
  @Path("{job}/partitions")
  @Operation(summary = "Each partition's blocks in sum, by its number.")
  public Map<Integer, DatasetView.Extent> partitions(@PathParam("job") long job) {
    return datasets.partitions(job);
  }

  @GET
  @ForReadToken
  @Path("{job}/preview")
  @Operation(
      summary = "Each side's columns, by its first block. The admin token gets its first rows too.")
  public Page<Installation.Preview> preview(
      @PathParam("job") long job, @Context ContainerRequestContext request) throws IOException {
    DatasetView dataset = datasets.show(job);
    if (dataset.replacedBy() != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Job " + dataset.replacedBy() + " has replaced the files of job " + job + ".");
    }
    List<Installation.Preview> sides = new ArrayList<>();
    for (Block first : datasets.blocks(job, BlockFilter.ALL, null, 1).items()) {
      for (String folder : dataset.folders()) {
        boolean admin = request.getProperty(Access.ROLE) == Tokens.Role.ADMIN;
        Installation.Preview all = installation.preview(folder, first, admin ? PREVIEW_ROWS : 0);
        sides.add(
            admin
                ? all
                : new Installation.Preview(
                    all.side(),
                    all.columns().stream()
                        .map(
                            column ->
                                new Installation.Preview.Column(
                                    column.name(), Redaction.outerType(column.type())))
                        .toList(),
                    List.of()));
      }
    }
    return new Page<>(sides, null);
  }
}
