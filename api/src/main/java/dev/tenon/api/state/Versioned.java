package dev.tenon.api.state;

import dev.tenon.api.Json;

/**
 * A value and its number. The first write makes version 1; before it the value is {@link
 * Json#NULL}.
 */
public record Versioned(long version, Json value) {}
