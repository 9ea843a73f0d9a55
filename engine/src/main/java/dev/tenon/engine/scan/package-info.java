/**
 * Reading input once into keys, and getting at the rows again afterwards. It uses no tracker and no
 * network. Internal.
 */
@NullMarked
package dev.tenon.engine.scan;

import org.jspecify.annotations.NullMarked;
