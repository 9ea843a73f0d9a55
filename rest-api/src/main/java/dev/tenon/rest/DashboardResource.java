package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** The dashboard's files. They hold no data, which their scripts fetch from the API. */
@Path("/")
public final class DashboardResource {
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  DashboardResource() {}

  @GET
  @ForReadToken
  public Response page() throws IOException {
    return file("index", "html");
  }

  @GET
  @ForReadToken
  @Path("assets/{name: [a-z-]+}.{kind: css|js|svg}")
  public Response file(@PathParam("name") String name, @PathParam("kind") String kind)
      throws IOException {
    try (InputStream in =
        DashboardResource.class.getResourceAsStream("/dashboard/" + name + "." + kind)) {
      if (in == null) {
        throw new TenonException(ErrorCode.NOT_FOUND, "The dashboard has no such file.");
      }
      return Response.ok(in.readAllBytes(), TYPES.get(kind) + "; charset=utf-8").build();
    }
  }
}
