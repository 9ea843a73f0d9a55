/** What a job that runs a command is asked, and what it answers. Plain values only. */
@NullMarked
package dev.tenon.api.exec;

import org.jspecify.annotations.NullMarked;
