/**
 * Commands as series of repeatable steps over the {@link dev.tenon.tracker.service.Entries} port.
 * It knows neither Hazelcast nor SQL.
 */
@NullMarked
package dev.tenon.tracker.service;

import org.jspecify.annotations.NullMarked;
