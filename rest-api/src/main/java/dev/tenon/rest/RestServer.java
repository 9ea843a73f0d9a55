package dev.tenon.rest;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.health.HealthCheckRegistry;
import dev.tenon.api.Endpoint;
import dev.tenon.api.Tracker;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.shared.SharedState;
import dev.tenon.tracker.shared.Watches;
import io.dropwizard.core.Configuration;
import io.dropwizard.core.server.DefaultServerFactory;
import io.dropwizard.core.setup.Environment;
import io.dropwizard.jackson.Jackson;
import io.dropwizard.jersey.validation.Validators;
import io.dropwizard.jetty.HttpConnectorFactory;
import io.dropwizard.jetty.HttpsConnectorFactory;
import io.dropwizard.request.logging.ExternalRequestLogFactory;
import io.dropwizard.util.Duration;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.glassfish.jersey.server.ServerProperties;

/** One HTTP port, with no admin port beside it. */
public final class RestServer implements AutoCloseable {
  private final Server server;
  private final Endpoint settings;
  private final ChangeWatcher changes;
  private final Watches watches;
  private final LinkResource remote;

  /** Listens at once. The keyring is asked for each request, in place of the endpoint's tokens. */
  public RestServer(
      Endpoint settings, Supplier<Keyring> keyring, Services link, Installation installation) {
    link.useRoles(digest -> keyring.get().roleOfDigest(digest));
    remote = new LinkResource(link);
    Tracker tracker = link.tracker();
    this.settings = settings;
    changes = new ChangeWatcher(tracker);
    watches = new Watches(link);
    Environment environment =
        new Environment(
            "tenon",
            Jackson.newMinimalObjectMapper(),
            Validators.newValidatorFactory(),
            new MetricRegistry(),
            RestServer.class.getClassLoader(),
            new HealthCheckRegistry(),
            new Configuration());
    Roots roots = new Roots(settings.roots());
    List<Object> api =
        List.of(
            new JobsResource(tracker, roots),
            new ClusterResource(tracker, changes),
            new SourcesResource(link.sources(), roots),
            new DatasetsResource(link.datasets(), installation),
            new BackupResource(link),
            remote,
            new RoundsResource(tracker, new SharedState(link.cells(), watches), installation),
            new FeedsResource(link.feeds(), roots),
            new StateResource(link.cells(), new SharedState(link.cells(), watches)));
    Set<Class<?>> described =
        Stream.concat(api.stream().map(Object::getClass), Stream.of(ProbesResource.class))
            .collect(Collectors.toSet());
    Stream.concat(
            api.stream(),
            Stream.of(
                new ProbesResource(tracker, link.sources(), described),
                new DashboardResource(),
                new Access(keyring),
                new Headers(),
                new ReadTokenRoutes(),
                new Queries(),
                new Bodies(),
                new Problems()))
        .forEach(environment.jersey()::register);
    // Or events would wait for a buffer to fill.
    environment.jersey().property(ServerProperties.OUTBOUND_CONTENT_LENGTH_BUFFER, 0);
    environment.jersey().property(ServerProperties.WADL_FEATURE_DISABLE, true);
    server = factory(settings).build(environment);
    server.setStopAtShutdown(false);
    server.setErrorHandler(Problems::answerForJetty);
    environment.getApplicationContext().setErrorHandler(Problems::answerForJetty);
    try {
      server.start();
    } catch (Exception e) {
      close();
      if (e instanceof IOException || settings.keyStore() != null) {
        throw settings.cannotListen(e);
      }
      throw new IllegalStateException(e);
    }
  }

  private static DefaultServerFactory factory(Endpoint settings) {
    HttpConnectorFactory connector = new HttpConnectorFactory();
    if (settings.keyStore() != null) {
      HttpsConnectorFactory secure = new HttpsConnectorFactory();
      secure.setKeyStorePath(settings.keyStore().toString());
      secure.setKeyStoreType("PKCS12");
      secure.setKeyStorePassword(settings.keyStorePassword());
      connector = secure;
    }
    connector.setBindHost(settings.host());
    connector.setPort(settings.port());
    ExternalRequestLogFactory noRequestLog = new ExternalRequestLogFactory();
    noRequestLog.setEnabled(false);
    DefaultServerFactory factory = new DefaultServerFactory();
    factory.setApplicationConnectors(List.of(connector));
    factory.setAdminConnectors(List.of());
    factory.setRequestLogFactory(noRequestLog);
    factory.setRegisterDefaultExceptionMappers(false);
    factory.getGzipFilterFactory().setEnabled(false);
    factory.setShutdownGracePeriod(Duration.milliseconds(0));
    return factory;
  }

  public String url() {
    return settings.url(((ServerConnector) server.getConnectors()[0]).getLocalPort());
  }

  @Override
  public void close() {
    changes.close();
    remote.close();
    watches.close();
    try {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
