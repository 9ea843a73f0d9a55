/**
 * Iterative reduce: tasks compute updates from a model, an aggregator folds them into the next, and
 * so on.
 */
@NullMarked
package dev.tenon.api.rounds;

import org.jspecify.annotations.NullMarked;
