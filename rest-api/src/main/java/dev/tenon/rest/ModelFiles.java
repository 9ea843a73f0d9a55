package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.train.TrainSpec;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * The model in a finished training's folder. Any job, of this cluster or not, may have replaced it,
 * so its report must name this one.
 */
record ModelFiles(Installation installation, JobView job) {

  private String path(String name) {
    return job.spec().as(JsonNode.class).path("out").asText() + "/" + name;
  }

  private byte[] read(String name) throws IOException {
    try (InputStream in = installation.openModelFile(path(name))) {
      return in.readAllBytes();
    } catch (NoSuchFileException e) {
      throw new TenonException(
          ErrorCode.NOT_FOUND,
          "This master finds no "
              + path(name)
              + "; it was deleted, or the master lacks the workers' storage.");
    }
  }

  /**
   * A training deletes the earlier report before it touches a file of the model, so one that is
   * there afterwards vouches for what was read.
   */
  private void checkOwn() throws IOException {
    if (job.replacedBy() != null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Job " + job.replacedBy() + " has replaced the model of job " + job.id() + ".");
    }
    if (!Json.parse(new String(read("report.json"), UTF_8), JsonNode.class)
        .path("run")
        .equals(job.result().as(JsonNode.class).path("run"))) {
      throw new TenonException(
          ErrorCode.CONFLICT, "Another training has replaced the model of job " + job.id() + ".");
    }
  }

  byte[] model() throws IOException {
    if (!job.type().equals(TrainSpec.TYPE) || job.state() != JobView.State.SUCCEEDED) {
      throw new TenonException(
          ErrorCode.CONFLICT, "Job " + job.id() + " is no training that has succeeded.");
    }
    checkOwn();
    byte[] model = read("model.json");
    checkOwn();
    return model;
  }

  /** With its entities' files, whose names are the job's own. */
  StreamingOutput archive() throws IOException {
    byte[] model = model();
    return out -> {
      ZipOutputStream zip = new ZipOutputStream(out);
      zip.putNextEntry(new ZipEntry("model.json"));
      zip.write(model);
      for (JsonNode name :
          Json.parse(new String(model, UTF_8), JsonNode.class).at("/entities/files")) {
        zip.putNextEntry(new ZipEntry(name.asText()));
        try (InputStream in = installation.openModelFile(path(name.asText()))) {
          in.transferTo(zip);
        }
      }
      zip.finish();
    };
  }
}
