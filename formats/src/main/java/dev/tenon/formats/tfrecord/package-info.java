/** TFRecord files of {@code tf.Example}, read and written in their wire bytes. Internal. */
@NullMarked
package dev.tenon.formats.tfrecord;

import org.jspecify.annotations.NullMarked;
