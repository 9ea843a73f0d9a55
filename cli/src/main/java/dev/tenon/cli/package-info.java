/** The commands, and the one place where processes are wired. Nothing uses it. */
@NullMarked
package dev.tenon.cli;

import org.jspecify.annotations.NullMarked;
