package dev.tenon.join.write;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.records.input.Formats;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Survey;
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

  public RowFormat format(Side side) {
    return Formats.of(shape(side).format());
  }

  public RowFormat outFormat(JoinPlan plan, Side side) {
    return Formats.of(
        requireNonNullElse(
            plan.output().format(), (plan.output().merge() ? leader : shape(side)).format()));
  }

  /** Whether the output depends on which columns and types occur anywhere on a side. */
  public boolean needsSurvey(JoinPlan plan, Side side) {
    return !format(side).equals(outFormat(plan, side))
        || (!format(side).hasHeader()
            && (plan.output().merge() || (side == Side.FOLLOWER && plan.negatives().rate() > 0)));
  }

  /** A side's key columns as its files spell them. */
  public List<String> key(JoinPlan plan, Side side) {
    return plan.options(side).key().stream().map(column -> spelling(side, column)).toList();
  }

  private String spelling(Side side, String column) {
    List<String> names = shape(side).names();
    int at = format(side).find(names, column);
    return at < 0 ? column : names.get(at);
  }

  /** This layout with what the scans found. */
  public Layout surveyed(
      JoinPlan plan, List<ScanSummary> leaderScans, List<ScanSummary> followerScans) {
    return new Layout(
        surveyed(plan, Side.LEADER, leaderScans), surveyed(plan, Side.FOLLOWER, followerScans));
  }

  private Shape surveyed(JoinPlan plan, Side side, List<ScanSummary> scans) {
    Survey survey = new Survey();
    shape(side).columns().forEach(survey::add);
    scans.forEach(scan -> scan.columns().forEach(survey::add));
    boolean text = format(side).hasHeader();
    // A key under a header is text, even where all of it is digits.
    key(plan, side)
        .forEach(
            column -> survey.add(new Column(column, text ? Column.Type.BYTES : Column.Type.NONE)));
    if (text) {
      return new Shape(shape(side).format(), survey.columns());
    }
    if (plan.marked()) {
      survey.add(new Column(Composer.JOINED, Column.Type.NONE));
    }
    // Writers leave the order of features to chance.
    return new Shape(
        shape(side).format(),
        survey.columns().stream().sorted(Comparator.comparing(Column::name)).toList());
  }

  /**
   * On a source the first files fix the layout. Names a later file's column that would have changed
   * it.
   */
  public Optional<String> misfit(JoinPlan plan, Side side, List<Column> later) {
    Shape shape = shape(side);
    boolean converted = !format(side).equals(outFormat(plan, side));
    return later.stream()
        .filter(
            column -> {
              int at = shape.names().indexOf(column.name());
              return at < 0
                  ? converted
                      || (plan.output().merge()
                          && side.pick(follower, leader).names().contains(column.name()))
                  : converted
                      && format(side).hasHeader()
                      && column.type().compareTo(shape.columns().get(at).type()) > 0
                      && shape.columns().get(at).type() != Column.Type.NONE;
            })
        .map(Column::name)
        .findFirst();
  }

  /** How a side's columns reach the output. */
  public Projection projection(JoinPlan plan, Side side) {
    return projection(plan, side, plan.marked());
  }

  Projection projection(JoinPlan plan, Side side, boolean marked) {
    RowFormat target = outFormat(plan, side);
    Set<String> dropped =
        new HashSet<>(marked ? List.of(spelling(side, Composer.JOINED)) : List.of());
    if (!plan.output().merge() || side == Side.LEADER) {
      return Projection.of(format(side), shape(side), name -> dropped.contains(name) ? null : name);
    }
    dropped.addAll(key(plan, side));
    UnaryOperator<String> fold = name -> target.hasHeader() ? name.toLowerCase(Locale.ROOT) : name;
    Set<String> leaders = leader.names().stream().map(fold).collect(Collectors.toSet());
    Set<String> taken =
        Stream.concat(leaders.stream(), follower.names().stream().map(fold))
            .collect(Collectors.toCollection(HashSet::new));
    return Projection.of(
        format(side),
        follower,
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
