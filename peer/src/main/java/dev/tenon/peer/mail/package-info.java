/**
 * What one party's tasks and its peer port hand each other, through files and the tracker. No
 * network.
 */
@NullMarked
package dev.tenon.peer.mail;

import org.jspecify.annotations.NullMarked;
