/** The tracker as a whole: it wires the domains over one store, sweeps them, and backs them up. */
@NullMarked
package dev.tenon.tracker.service;

import org.jspecify.annotations.NullMarked;
