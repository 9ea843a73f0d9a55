package dev.tenon.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.records.Column;
import dev.tenon.records.Composer;
import dev.tenon.records.Projection;
import dev.tenon.records.Shape;
import dev.tenon.records.Survey;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shapes of both sides' input, from which the output's columns follow. */
public record Layout(Shape leader, Shape follower) {
  private static final String CLASH_PREFIX = "follower_";

  public Shape shape(Side side) {
    return side.pick(leader, follower);
  }

  /** Whether the output's records carry {@code joined}. */
  public static boolean marked(JoinSpec spec) {
    return spec.negativeRate() > 0 || spec.joiner().timed();
  }

  public Format outFormat(JoinSpec spec, Side side) {
    return requireNonNullElse(spec.outFormat(), (spec.merge() ? leader : shape(side)).format());
  }

  /** Whether the output depends on which columns and types occur anywhere on a side. */
  public boolean needsSurvey(JoinSpec spec, Side side) {
    Format format = shape(side).format();
    return format != outFormat(spec, side)
        || (format == Format.TFRECORD
            && (spec.merge() || (side == Side.FOLLOWER && spec.negativeRate() > 0)));
  }

  /** A side's key columns as its files spell them. */
  public List<String> key(JoinSpec spec, Side side) {
    return side.key(spec).stream().map(column -> spelling(side, column)).toList();
  }

  private String spelling(Side side, String column) {
    List<String> names = shape(side).names();
    int at = Column.find(shape(side).format(), names, column);
    return at < 0 ? column : names.get(at);
  }

  /** This layout with what the scans found. */
  public Layout surveyed(
      JoinSpec spec, List<Indexer.Summary> leaderScans, List<Indexer.Summary> followerScans) {
    return new Layout(
        surveyed(spec, Side.LEADER, leaderScans), surveyed(spec, Side.FOLLOWER, followerScans));
  }

  private Shape surveyed(JoinSpec spec, Side side, List<Indexer.Summary> scans) {
    Survey survey = new Survey();
    shape(side).columns().forEach(survey::add);
    scans.forEach(scan -> scan.columns().forEach(survey::add));
    Format format = shape(side).format();
    // A key from CSV is text, even where all of it is digits.
    key(spec, side)
        .forEach(
            column ->
                survey.add(
                    new Column(
                        column, format == Format.CSV ? Column.Type.BYTES : Column.Type.NONE)));
    if (format == Format.CSV) {
      return new Shape(format, survey.columns());
    }
    if (marked(spec)) {
      survey.add(new Column(Composer.JOINED, Column.Type.NONE));
    }
    // Writers leave the order of features to chance.
    return new Shape(
        format, survey.columns().stream().sorted(Comparator.comparing(Column::name)).toList());
  }

  /**
   * On a source the first files fix the layout. Names a later file's column that would have changed
   * it.
   */
  public Optional<String> misfit(JoinSpec spec, Side side, List<Column> later) {
    Shape shape = shape(side);
    boolean converted = shape.format() != outFormat(spec, side);
    return later.stream()
        .filter(
            column -> {
              int at = shape.names().indexOf(column.name());
              return at < 0
                  ? converted
                      || (spec.merge()
                          && side.pick(follower, leader).names().contains(column.name()))
                  : converted
                      && shape.format() == Format.CSV
                      && column.type().compareTo(shape.columns().get(at).type()) > 0
                      && shape.columns().get(at).type() != Column.Type.NONE;
            })
        .map(Column::name)
        .findFirst();
  }

  /** How a side's columns reach the output. */
  public Projection projection(JoinSpec spec, Side side) {
    return projection(spec, side, marked(spec));
  }

  Projection projection(JoinSpec spec, Side side, boolean marked) {
    Format target = outFormat(spec, side);
    Set<String> dropped =
        new HashSet<>(marked ? List.of(spelling(side, Composer.JOINED)) : List.of());
    if (!spec.merge() || side == Side.LEADER) {
      return new Projection(shape(side), target, name -> dropped.contains(name) ? null : name);
    }
    dropped.addAll(key(spec, side));
    UnaryOperator<String> fold =
        name -> target == Format.CSV ? name.toLowerCase(Locale.ROOT) : name;
    Set<String> leaders = leader.names().stream().map(fold).collect(Collectors.toSet());
    Set<String> taken =
        Stream.concat(leaders.stream(), follower.names().stream().map(fold))
            .collect(Collectors.toCollection(HashSet::new));
    return new Projection(
        follower,
        target,
        name -> {
          if (dropped.contains(name)) {
            return null;
          }
          String free = name;
          if (leaders.contains(fold.apply(name))) {
            do {
              free = CLASH_PREFIX + free;
            } while (!taken.add(fold.apply(free)));
          }
          return free;
        });
  }
}
