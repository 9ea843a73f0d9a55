/**
 * The tracker from another process: its calls as text, the link that makes them over HTTP, and who
 * may. It knows nothing of Hazelcast.
 */
@NullMarked
package dev.tenon.tracker.remote;

import org.jspecify.annotations.NullMarked;
