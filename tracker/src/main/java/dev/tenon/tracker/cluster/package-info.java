/**
 * The one package that knows Hazelcast: members, discovery, the maps, and calls between nodes.
 * Internal.
 */
@NullMarked
package dev.tenon.tracker.cluster;

import org.jspecify.annotations.NullMarked;
