/**
 * The master's HTTP API on Dropwizard. It checks requests and passes them to the tracker. Internal.
 */
@NullMarked
package dev.tenon.rest;

import org.jspecify.annotations.NullMarked;
