package dev.tenon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.encoder.EncoderBase;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * Logs go to standard error. Libraries are heard only when they fail, or with {@code --verbose}.
 */
final class Logging {
  enum Format {
    TEXT,
    JSON
  }

  private static volatile boolean structured;

  /**
   * A log quotes the errors of tasks, and so their data. Most commands log nothing, so the encoder
   * is made for the first line.
   */
  private static final class Escaping extends EncoderBase<ILoggingEvent> {
    private final Supplier<Encoder<ILoggingEvent>> encoders;
    private @Nullable Encoder<ILoggingEvent> inner;

    Escaping(Supplier<Encoder<ILoggingEvent>> encoders) {
      this.encoders = encoders;
    }

    @Override
    public byte[] headerBytes() {
      return new byte[0];
    }

    @Override
    public synchronized byte[] encode(ILoggingEvent event) {
      if (inner == null) {
        inner = encoders.get();
        inner.start();
      }
      return EscapingWriter.escape(new String(inner.encode(event), UTF_8)).getBytes(UTF_8);
    }

    @Override
    public byte[] footerBytes() {
      return new byte[0];
    }
  }

  private Logging() {}

  /** Whether every line of standard error is to be JSON. */
  static boolean isStructured() {
    return structured;
  }

  private static void writeWith(Supplier<Encoder<ILoggingEvent>> encoder, LoggerContext context) {
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(new Escaping(encoder));
    console.start();
    context.getLogger(Logger.ROOT_LOGGER_NAME).detachAndStopAllAppenders();
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(console);
  }

  private static Encoder<ILoggingEvent> text(LoggerContext context, boolean verbose) {
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setPattern(
        "%d{yyyy-MM-dd HH:mm:ss.SSS} %-5level "
            + (verbose ? "%logger{0}: %msg%n" : "%msg%n%nopex"));
    return encoder;
  }

  static void configure(boolean verbose) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    writeWith(() -> text(context, verbose), context);
    structured = false;
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(verbose ? Level.INFO : Level.ERROR);
    context.getLogger("dev.tenon").setLevel(verbose ? Level.DEBUG : Level.WARN);
    // What goes wrong there reaches Tenon as an exception, and is reported once.
    context.getLogger("com.hazelcast").setLevel(verbose ? Level.INFO : Level.OFF);
  }

  /** Brings the JDK's own logging, which gRPC and Jersey use, under the same rules. */
  static void bridge() {
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }

  /** For a master or a worker, whose log is its only voice. */
  static void serve(Format format) {
    bridge();
    if (format == Format.JSON) {
      LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
      JsonEncoder json = new JsonEncoder();
      json.setContext(context);
      json.setWithFormattedMessage(true);
      json.setWithMessage(false);
      json.setWithArguments(false);
      json.setWithContext(false);
      json.setWithSequenceNumber(false);
      json.setWithNanoseconds(false);
      writeWith(() -> json, context);
      structured = true;
    }
    ch.qos.logback.classic.Logger ours =
        ((LoggerContext) LoggerFactory.getILoggerFactory()).getLogger("dev.tenon");
    if (!ours.isInfoEnabled()) {
      ours.setLevel(Level.INFO);
    }
  }
}
