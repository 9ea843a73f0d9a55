/** What a job type implements, and what a worker offers it. It knows nothing of Hazelcast. */
@NullMarked
package dev.tenon.api.spi;

import org.jspecify.annotations.NullMarked;
