/**
 * The gRPC link to another party. It moves keys and metas between the wire and a job's mailbox, and
 * reads no records.
 */
@NullMarked
package dev.tenon.peer;

import org.jspecify.annotations.NullMarked;
