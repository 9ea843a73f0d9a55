/**
 * The port to the store, and the running of transitions on its entries. It knows where each entry
 * lies, and no rule of any.
 */
@NullMarked
package dev.tenon.tracker.ledger;

import org.jspecify.annotations.NullMarked;
