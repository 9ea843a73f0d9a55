package dev.tenon.tracker.cluster;

import com.hazelcast.client.impl.clientside.DefaultClientExtension;
import com.hazelcast.config.SocketInterceptorConfig;
import com.hazelcast.nio.SocketInterceptor;

/**
 * Makes a client use its config's {@link Gate}. Hazelcast finds this class as a service, also for a
 * program's other clients, which it leaves as they are.
 */
public final class GatedClient extends DefaultClientExtension {
  @Override
  public SocketInterceptor createSocketInterceptor(SocketInterceptorConfig config) {
    return config.getImplementation() instanceof Gate gate
        ? gate
        : super.createSocketInterceptor(config);
  }
}
