/** What a training set is to hold, and what its build found. */
@NullMarked
package dev.tenon.api.trainset;

import org.jspecify.annotations.NullMarked;
