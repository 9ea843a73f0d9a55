/** Feeds: named, durable passes over a dataset, whose blocks are leased to readers. */
@NullMarked
package dev.tenon.api.feed;

import org.jspecify.annotations.NullMarked;
