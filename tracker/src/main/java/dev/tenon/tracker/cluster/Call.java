package dev.tenon.tracker.cluster;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import dev.tenon.tracker.remote.RemoteCall;
import dev.tenon.tracker.service.Link;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A {@link RemoteCall} as Hazelcast sends it to a master. */
final class Call implements Callable<String>, IdentifiedDataSerializable, HazelcastInstanceAware {
  static final int FACTORY = 7401;
  private static final int PLAIN = 1;
  private static final int WITH_LEASE = 2;

  /** Names the executor, and the master's {@link Link} in its user context. */
  static final String SERVICE = "tenon.calls";

  private String method = "";
  private String[] arguments = {};
  private @Nullable Link master;

  /** Of an attempt's call on the sources, as JSON. Other calls have none, on the wire too. */
  private @Nullable String lease;

  /** A call that is about to be read. */
  Call(int classId) {
    lease = classId == WITH_LEASE ? "" : null;
  }

  Call(RemoteCall call) {
    lease = call.lease();
    method = call.method();
    arguments = call.arguments().toArray(String[]::new);
  }

  @Override
  public String call() {
    return new RemoteCall(method, List.of(arguments), lease).answer(master);
  }

  @Override
  public void setHazelcastInstance(HazelcastInstance member) {
    master = (Link) member.getUserContext().get(SERVICE);
  }

  @Override
  public int getFactoryId() {
    return FACTORY;
  }

  @Override
  public int getClassId() {
    return lease == null ? PLAIN : WITH_LEASE;
  }

  @Override
  public void writeData(ObjectDataOutput out) throws IOException {
    out.writeString(method);
    out.writeStringArray(arguments);
    if (lease != null) {
      out.writeString(lease);
    }
  }

  @Override
  public void readData(ObjectDataInput in) throws IOException {
    method = in.readString();
    arguments = in.readStringArray();
    lease = lease == null ? null : in.readString();
  }
}
