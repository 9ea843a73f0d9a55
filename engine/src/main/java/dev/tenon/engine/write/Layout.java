package dev.tenon.engine.write;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Format;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.OutputPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.convert.Weigher;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shapes of both sides' input, from which the output's formats and columns follow. */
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

  /** The side that each of a block's files starts with. */
  static List<Side> written(JoinPlan plan) {
    Side party = plan.party();
    return party != null
        ? List.of(party)
        : plan.output().merge() ? List.of(Side.LEADER) : List.of(Side.values());
  }

  /** Of each of a block's files. */
  public List<RowFormat> outFormats(JoinPlan plan) {
    return written(plan).stream().map(side -> outFormat(plan, side)).toList();
  }

  public List<DataFile.Form> forms(JoinPlan plan) {
    return written(plan).stream().map(side -> form(plan, side, plan.mark())).toList();
  }

  public BlockWriter.Settings blockSettings(JoinPlan plan) {
    OutputPlan output = plan.output();
    return new BlockWriter.Settings(
        forms(plan),
        listsRows(plan),
        plan.marked(),
        outFormats(plan).stream().anyMatch(RowFormat::isColumnar)
            ? output.columnar().blockRows()
            : output.blockRows(),
        output.blockBytes());
  }

  DataFile.Form form(JoinPlan plan, Side side, @Nullable String mark) {
    List<Column> columns = new ArrayList<>(projection(plan, side, mark).columns());
    if (plan.output().merge()) {
      columns.addAll(projection(plan, Side.FOLLOWER, mark).columns());
    }
    if (mark != null) {
      columns.add(Composer.markColumn(mark));
    }
    if (plan.output().weight() != null) {
      columns.add(Weigher.column(plan.output().weight()));
    }
    RowFormat format = outFormat(plan, side);
    return new DataFile.Form(format, columns, plan.output().compression(format));
  }

  /** For a side's own blocks. The mark is that column's name, or null for none. */
  Composer composer(JoinPlan plan, Side side, @Nullable String mark) {
    return new Composer(
        outFormat(plan, side), projection(plan, side, mark), null, mark, plan.weight());
  }

  /**
   * Whether metas list each row. Only another party, or a reader of Fedlearner's blocks, needs
   * that.
   */
  public boolean listsRows(JoinPlan plan) {
    return plan.party() != null || !outFormats(plan).stream().allMatch(RowFormat::isColumnar);
  }

  public boolean converts(JoinPlan plan, Side side) {
    return chosen(plan, side).converts(outFormat(plan, side));
  }

  Projection chosen(JoinPlan plan, Side side) {
    return Projection.of(
        format(side), shape(side), new KeyReader(plan.input(side)).reading(shape(side)));
  }

  /**
   * An empty survey of what the output depends on anywhere on a side, or null if that is nothing.
   */
  public @Nullable Survey survey(JoinPlan plan, Side side) {
    RowFormat format = format(side);
    RowFormat target = outFormat(plan, side);
    Projection chosen = chosen(plan, side);
    boolean converts = chosen.converts(target);
    boolean needed =
        format.hasSchema()
            ? !format.equals(target)
            : converts
                || plan.output().merge()
                || plan.output().weight() != null
                || (side == Side.FOLLOWER && plan.negatives().rate() > 0);
    // Decoding every feature is slow, and CSV needs only their names.
    return !needed
        ? null
        : new Survey(
            format,
            chosen.reading(),
            format.name() != Format.TFRECORD || (converts && !target.hasHeader()));
  }

  /** A side's key columns as its files spell them. */
  public List<String> key(JoinPlan plan, Side side) {
    return plan.options(side).key().stream().map(column -> spelling(side, column)).toList();
  }

  private String spelling(Side side, String column) {
    return format(side).spelling(shape(side).names(), column);
  }

  /** This layout with what the scans found. */
  public Layout surveyed(
      JoinPlan plan, List<ScanSummary> leaderScans, List<ScanSummary> followerScans) {
    return new Layout(
        surveyed(plan, Side.LEADER, leaderScans), surveyed(plan, Side.FOLLOWER, followerScans));
  }

  private Shape surveyed(JoinPlan plan, Side side, List<ScanSummary> scans) {
    return ScanSummary.surveyed(
        shape(side),
        chosen(plan, side).reading(),
        scans,
        key(plan, side),
        !format(side).hasSchema() && plan.marked() ? List.of(plan.output().mark()) : List.of());
  }

  /**
   * On a source the first files fix the layout. Names a later file's column that would have changed
   * it.
   */
  public Optional<String> misfit(JoinPlan plan, Side side, List<Column> later) {
    Projection chosen = chosen(plan, side);
    boolean converts = converts(plan, side);
    return later.stream()
        .filter(
            column -> {
              int at = shape(side).names().indexOf(column.name());
              if (at < 0) {
                return chosen.keepsUnlisted(column.name())
                    && (converts
                        || (plan.output().merge()
                            && side.pick(follower, leader).names().contains(column.name())));
              }
              Column known = shape(side).columns().get(at);
              Column both = Types.union(known, column, format(side)::settle);
              return converts
                  && !outFormat(plan, side).hasHeader()
                  && chosen.picks().stream().anyMatch(pick -> pick.column() == at)
                  && known.type() != Column.Type.NONE
                  && !both.sameType(known)
                  && !(known.type().isFloating() && both.type().isFloating());
            })
        .map(Column::name)
        .findFirst();
  }

  /** What the blocks that start with this side know of themselves. */
  public Lineage lineage(JoinPlan plan, Side side) {
    Lineage all = Lineage.NONE;
    for (Side own : plan.output().merge() ? List.of(Side.values()) : List.of(side)) {
      all = all.plus(inherited(plan, own));
    }
    List<String> marks = Stream.ofNullable(plan.mark()).toList();
    double rate = plan.negatives().rate();
    if (rate > 0 && plan.rule().timed()) {
      all = all.withLabelWindow(plan.rule().after());
    }
    all =
        all.plus(
            new Lineage(
                Map.of(),
                List.of(),
                Stream.concat(
                        marks.stream(),
                        plan.inputs().stream()
                            .map(Input::options)
                            .flatMap(
                                options ->
                                    Stream.concat(
                                        options.keys().stream().flatMap(List::stream),
                                        Stream.of(options.time().column())))
                            .flatMap(column -> Stream.of(column, CLASH_PREFIX + column)))
                    .toList(),
                marks,
                rate > 0 ? List.of(new Lineage.Sampling(rate, marks, null)) : List.of()));
    return plan.output().weight() == null ? all : all.weighedIn(plan.output().weight());
  }

  private Lineage inherited(JoinPlan plan, Side side) {
    Projection projection = projection(plan, side);
    List<Lineage.Sampling> before = shape(side).lineage().samplings();
    Lineage kept = projection.lineage(plan.input(side).label());
    List<Lineage.Sampling> samplings = new ArrayList<>();
    for (int at = 0; at < before.size(); at++) {
      Lineage.Sampling old = before.get(at);
      Lineage.Sampling now = kept.samplings().get(at);
      // A column of weights that is written anew takes in the old one.
      if (old.weight() != null
          && old.weight().equals(plan.output().weight())
          && shape(side).names().contains(old.weight())) {
        samplings.add(new Lineage.Sampling(now.rate(), now.marks(), old.weight()));
      } else if (!plan.marked()
          || !old.marks().contains(plan.output().mark())
          || plan.options(side).mark() == null) {
        // Otherwise the mark is rewritten, which it may be only if no negative is left.
        samplings.add(now);
      }
    }
    boolean labelled =
        side == Side.FOLLOWER
            && (plan.negatives().rate() > 0
                || !Collections.disjoint(key(plan, Side.LEADER), leader.lineage().labelled()));
    return kept.with(samplings)
        .plus(
            new Lineage(
                Map.of(),
                labelled ? projection.names() : List.of(),
                List.of(),
                List.of(),
                List.of()));
  }

  /** How a side's columns reach the output. */
  public Projection projection(JoinPlan plan, Side side) {
    return projection(plan, side, plan.mark());
  }

  Projection projection(JoinPlan plan, Side side, @Nullable String mark) {
    RowFormat target = outFormat(plan, side);
    List<String> key = key(plan, side);
    boolean mayBeNull =
        (side == Side.FOLLOWER && plan.negatives().rate() > 0)
            || plan.input(side).origin() instanceof Origin.Source;
    Projection own =
        chosen(plan, side)
            .fittedTo(target)
            .without(
                Stream.of(mark, plan.output().weight())
                    .filter(Objects::nonNull)
                    .map(name -> spelling(side, name))
                    .toList())
            .map(
                pick -> {
                  // CSV has no types, so values go there as they are.
                  Column column =
                      target.hasHeader()
                              && !plan.options(side).spec().types().containsKey(pick.source())
                          ? new Column(pick.source(), Column.Type.NONE)
                          : pick.target();
                  // Version 1 trimmed every cell on its way to TFRecord.
                  return new Projection.Pick(
                      pick.column(),
                      pick.source(),
                      mayBeNull ? target.nullable(column) : column,
                      key.contains(pick.source()) || target.name() == Format.TFRECORD);
                });
    // The follower's key is left out where it only repeats the leader's. Attribution never had it.
    boolean differs = plan.rewritesKeys() || (plan.rule().keys() > 1 && !plan.rule().timed());
    return plan.output().merge() && side == Side.FOLLOWER
        ? besideLeader(plan, differs ? own : own.without(key), target)
        : own;
  }

  private Projection besideLeader(JoinPlan plan, Projection own, RowFormat target) {
    UnaryOperator<String> fold = name -> target.hasSchema() ? name.toLowerCase(Locale.ROOT) : name;
    Set<String> leaders =
        chosen(plan, Side.LEADER).names().stream().map(fold).collect(Collectors.toSet());
    Set<String> taken =
        Stream.concat(leaders.stream(), chosen(plan, Side.FOLLOWER).names().stream().map(fold))
            .collect(Collectors.toCollection(HashSet::new));
    return own.map(
        pick -> {
          String free = pick.source();
          if (leaders.contains(fold.apply(free))) {
            do {
              free = CLASH_PREFIX + free;
            } while (!taken.add(fold.apply(free)));
          }
          return pick.as(pick.target().named(free));
        });
  }
}
