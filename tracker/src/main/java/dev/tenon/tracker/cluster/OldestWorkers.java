package dev.tenon.tracker.cluster;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.InitialMembershipEvent;
import com.hazelcast.cluster.InitialMembershipListener;
import com.hazelcast.cluster.Member;
import com.hazelcast.cluster.MembershipEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * After a split, only a side's oldest member answers a request to merge, and that may be a worker,
 * whose address no discovery gives. So a node remembers the workers that could be it.
 */
final class OldestWorkers implements InitialMembershipListener {
  /** Few, since a search waits at the address of each one that has died. */
  private static final int KEPT = 3;

  private volatile List<Address> addresses = List.of();

  List<Address> addresses() {
    return addresses;
  }

  @Override
  public void init(InitialMembershipEvent event) {
    remember(event.getMembers());
  }

  @Override
  public void memberAdded(MembershipEvent event) {
    remember(event.getMembers());
  }

  /** It may be on the other side of a split. */
  @Override
  public void memberRemoved(MembershipEvent event) {}

  /**
   * Members come oldest first. A worker that is younger than every master leads no side that has
   * one.
   */
  private void remember(Set<Member> members) {
    List<Member> youngestFirst = new ArrayList<>(members);
    Collections.reverse(youngestFirst);
    List<Address> found =
        youngestFirst.stream()
            .dropWhile(Member::isLiteMember)
            .filter(Member::isLiteMember)
            .map(Member::getAddress)
            .toList();
    addresses = found.subList(Math.max(0, found.size() - KEPT), found.size());
  }
}
