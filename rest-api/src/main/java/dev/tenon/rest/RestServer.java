package dev.tenon.rest;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.health.HealthCheckRegistry;
import dev.tenon.api.Tracker;
import dev.tenon.tracker.service.Link;
import io.dropwizard.core.Configuration;
import io.dropwizard.core.server.DefaultServerFactory;
import io.dropwizard.core.setup.Environment;
import io.dropwizard.jackson.Jackson;
import io.dropwizard.jersey.validation.Validators;
import io.dropwizard.jetty.HttpConnectorFactory;
import io.dropwizard.request.logging.ExternalRequestLogFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.jspecify.annotations.Nullable;

/** One HTTP port, with no admin port beside it. */
public final class RestServer implements AutoCloseable {
  private final Server server;
  private final String host;

  /**
   * Where to listen, and for whom.
   *
   * @param port 0 for any free one
   * @param token what callers must present; null only on loopback
   * @param roots the folders that a join's paths must lie in
   */
  public record Settings(String host, int port, @Nullable String token, List<Path> roots) {
    public Settings {
      if (port < 0 || port > 65_535) {
        throw badInput("A port lies between 0 and 65535.");
      }
      if (token == null && !Access.isLoopback(host)) {
        throw badInput(
            "Serving HTTP on %s needs a token; set TENON_TOKEN, here and for the commands that call"
                + " it.",
            host);
      }
    }

    @Override
    public String toString() {
      return host + ":" + port;
    }
  }

  /** Listens at once. */
  public RestServer(Settings settings, Link link) {
    Tracker tracker = link.tracker();
    host = settings.host();
    Environment environment =
        new Environment(
            "tenon",
            Jackson.newMinimalObjectMapper(),
            Validators.newValidatorFactory(),
            new MetricRegistry(),
            RestServer.class.getClassLoader(),
            new HealthCheckRegistry(),
            new Configuration());
    Stream.of(
            new Access(settings.token()),
            new Problems(),
            new JobsResource(tracker, new Roots(settings.roots())),
            new ClusterResource(tracker),
            new SourcesResource(link.sources(), new Roots(settings.roots())))
        .forEach(environment.jersey()::register);
    server = factory(settings).build(environment);
    server.setStopAtShutdown(false);
    try {
      server.start();
    } catch (Exception e) {
      close();
      if (e instanceof IOException) {
        throw badInput(
            "Cannot listen on %s (%s); if that port is taken, choose another with --http-port.",
            settings, requireNonNullElse(e.getCause(), e).getMessage());
      }
      throw new IllegalStateException(e);
    }
  }

  private static DefaultServerFactory factory(Settings settings) {
    HttpConnectorFactory connector = new HttpConnectorFactory();
    connector.setBindHost(settings.host());
    connector.setPort(settings.port());
    ExternalRequestLogFactory noRequestLog = new ExternalRequestLogFactory();
    noRequestLog.setEnabled(false);
    DefaultServerFactory factory = new DefaultServerFactory();
    factory.setApplicationConnectors(List.of(connector));
    factory.setAdminConnectors(List.of());
    factory.setRequestLogFactory(noRequestLog);
    factory.setRegisterDefaultExceptionMappers(false);
    factory.setShutdownGracePeriod(io.dropwizard.util.Duration.milliseconds(0));
    return factory;
  }

  public String url() {
    return "http://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + ((ServerConnector) server.getConnectors()[0]).getLocalPort();
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
