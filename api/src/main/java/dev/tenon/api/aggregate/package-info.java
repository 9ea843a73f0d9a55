/** What an aggregation is asked, and what it answers. Values only. */
@NullMarked
package dev.tenon.api.aggregate;

import org.jspecify.annotations.NullMarked;
