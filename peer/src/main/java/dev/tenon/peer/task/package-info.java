/**
 * The planner's and the tasks' part of a join with another party. It works on the mailbox, and
 * never on the network.
 */
@NullMarked
package dev.tenon.peer.task;

import org.jspecify.annotations.NullMarked;
