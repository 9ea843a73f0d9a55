/**
 * The private set intersection that comes before a private join, as stages of its job. It speaks to
 * the peer only through the mailbox.
 */
@NullMarked
package dev.tenon.peer.psi;

import org.jspecify.annotations.NullMarked;
