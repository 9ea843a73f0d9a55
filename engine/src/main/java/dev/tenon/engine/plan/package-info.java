/** What a join is to do, in the types that the engine works with. Values only. Internal. */
@NullMarked
package dev.tenon.engine.plan;

import org.jspecify.annotations.NullMarked;
