package dev.tenon.tracker.sources;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Source;
import dev.tenon.tracker.state.Tracks;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sources on the ledger. All but a source's own entry lie under its id, so a new source of the name
 * starts clean.
 */
public final class StoredSources implements Sources {
  private static final String PREFIX = Sources.event("");

  private final Ledger ledger;
  private final Jobs jobs;
  private final Workers roster;

  public StoredSources(Ledger ledger, Jobs jobs, Workers roster) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.roster = roster;
  }

  @Override
  public SourceView create(SourceSpec spec) {
    Source fresh = Source.of(spec, UUID.randomUUID().toString());
    Source source =
        ledger.update(
            PREFIX + spec.name(), Source.class, fresh::delete, old -> old.deleted() ? fresh : old);
    if (!source.spec().equals(spec)) {
      throw source.conflict("exists with other settings, " + Json.of(source.spec()));
    }
    if (spec.watch() != null) {
      jobs.submit(
          JobRequest.of(SourceSpec.WATCH, spec.name())
              .withKey("watch-" + source.id())
              .withMaxAttempts(100));
    }
    return view(source);
  }

  @Override
  public SourceView show(String name) {
    return view(get(name));
  }

  @Override
  public Page<SourceView> list(@Nullable String after, int limit) {
    Page<String> names = ledger.names(PREFIX, after, limit);
    return new Page<>(
        names.items().stream().flatMap(name -> find(name).stream()).map(this::view).toList(),
        names.next());
  }

  @Override
  public boolean publish(String name, Publication publication, boolean dedup) {
    seal(get(name));
    long now = ledger.entries.now();
    // A path gets its own entry before it leaves the source's, so with that unchanged one of the
    // two has it.
    return change(
        name,
        source ->
            source.publish(
                publication,
                dedup,
                publication.path() == null
                    ? null
                    : ledger.find(pathKey(source, publication.path()), String.class).orElse(null),
                now));
  }

  private void seal(Source source) {
    if (source.recent().size() < Source.PAGE) {
      return;
    }
    List<Publication> page = source.recent().subList(0, Source.PAGE);
    Map<String, String> created =
        new HashMap<>(Map.of(pageKey(source, source.sealed()), Json.of(page).toString()));
    for (Publication publication : source.standing(source.sealed(), page)) {
      if (publication.path() != null) {
        created.put(pathKey(source, publication.path()), Json.of(publication.request()).toString());
      }
    }
    ledger.entries.createAll(created);
    change(
        source.spec().name(),
        current ->
            Change.to(current.id().equals(source.id()) ? current.seal(source.sealed()) : current));
  }

  @Override
  public List<Publication> publications(String name, long from) {
    if (from < 0) {
      throw badInput("Publications count from 0.");
    }
    Source source = get(name);
    return source.standing(
        from,
        from >= source.sealed()
            ? source.recent().stream().skip(from - source.sealed()).toList()
            : Stream.of(
                    ledger
                        .find(pageKey(source, from), Publication[].class)
                        .orElseThrow(() -> missing(name)))
                .skip(from % Source.PAGE)
                .toList());
  }

  @Override
  public SourceView withdraw(String name, String given) {
    String path = Path.of(given).normalize().toString();
    Source source = get(name);
    // From the end, where a mistake most likely lies.
    for (long first = (source.sealed() + source.recent().size()) / Source.PAGE * Source.PAGE;
        first >= 0;
        first -= Source.PAGE) {
      List<Publication> page = publications(name, first);
      for (int at = 0; at < page.size(); at++) {
        Publication file = page.get(at);
        long number = first + at;
        if (path.equals(file.path())) {
          new SourceReaders(jobs).refuseIfUsed(source, number, file);
          return view(
              change(
                  name,
                  now ->
                      Change.to(now.id().equals(source.id()) ? now.withdraw(number, file) : now)));
        }
      }
    }
    if (source.timesWithdrawn(path) == 0) {
      throw new TenonException(
          ErrorCode.NOT_FOUND, "The source " + name + " does not have " + path + ".");
    }
    return view(source);
  }

  @Override
  public SourceView finish(String name, @Nullable Integer partition) {
    return view(change(name, source -> Change.to(source.finish(partition))));
  }

  @Override
  public void delete(String name) {
    Source source =
        ledger.update(
            PREFIX + Limits.name("source name", name),
            Source.class,
            () -> {
              throw missing(name);
            },
            Source::delete);
    ledger.entries.signal(Signals.SWEEP);
    ledger.deleteAll(ownedBy(source));
  }

  @Override
  public int allocate(String name, Track track, String holder, @Nullable Integer partition) {
    Source source = get(name);
    Predicate<String> alive = living();
    if (!alive.test(holder)) {
      throw badInput(
          "'%.140s' is neither a connected worker nor a running job, so it can hold nothing.",
          holder);
    }
    return ledger.apply(
        ownedBy(source) + track,
        Tracks.class,
        () -> Tracks.FREE,
        tracks -> tracks.allocate(source, holder, partition, alive));
  }

  @Override
  public SourceView complete(String name, Track track, String holder, int partition) {
    Source source = get(name);
    source.checkPartition(partition);
    if (!source.manifests().get(partition).finished()) {
      throw source.conflict("may still get files for partition " + partition);
    }
    if (track == Track.JOIN
        && tracks(source, Track.SYNC).of(partition, anyone -> true).step()
            != SourceView.Step.DONE) {
      throw source.conflict("has not synced partition " + partition);
    }
    ledger.update(
        ownedBy(source) + track,
        Tracks.class,
        () -> Tracks.FREE,
        tracks -> tracks.complete(source, holder, partition));
    return view(source);
  }

  private <R> R change(String name, Function<Source, Change<Source, R>> transition) {
    R reply =
        ledger.apply(
            PREFIX + Limits.name("source name", name),
            Source.class,
            () -> {
              throw missing(name);
            },
            source -> {
              if (source.deleted()) {
                throw missing(name);
              }
              return transition.apply(source);
            });
    ledger.entries.signal(Signals.SWEEP);
    return reply;
  }

  private SourceView view(Source source) {
    Tracks sync = tracks(source, Track.SYNC);
    Tracks join = tracks(source, Track.JOIN);
    Predicate<String> alive = living();
    return new SourceView(
        source.spec(),
        source.id(),
        source.sealed() + source.recent().size(),
        source.closing(),
        IntStream.range(0, source.manifests().size())
            .mapToObj(
                at -> {
                  Source.Manifest manifest = source.manifests().get(at);
                  return new SourceView.Partition(
                      at,
                      manifest.files(),
                      manifest.latestTimestamp(),
                      manifest.completeThrough(),
                      manifest.finished(),
                      sync.of(at, alive),
                      join.of(at, alive));
                })
            .toList(),
        List.copyOf(source.withdrawn().values()));
  }

  private Predicate<String> living() {
    return Stream.concat(
                roster.living().keySet().stream().map(beat -> beat.worker().name()),
                jobs.admissions().open().stream().map(ticket -> Sources.holder(ticket.id())))
            .collect(Collectors.toSet())
        ::contains;
  }

  private Tracks tracks(Source source, Track track) {
    return ledger.find(ownedBy(source) + track, Tracks.class).orElse(Tracks.FREE);
  }

  private Optional<Source> find(String name) {
    return ledger
        .find(PREFIX + Limits.name("source name", name), Source.class)
        .filter(source -> !source.deleted());
  }

  private Source get(String name) {
    return find(name).orElseThrow(() -> missing(name));
  }

  private static TenonException missing(String name) {
    return new TenonException(
        ErrorCode.NOT_FOUND, "There is no source " + name + "; 'tenon source create' makes one.");
  }

  private static String ownedBy(Source source) {
    return "published/" + source.id() + "/";
  }

  private static String pageKey(Source source, long number) {
    return ownedBy(source) + "page/" + number / Source.PAGE;
  }

  /** A withdrawal frees the path, by moving it to another key. */
  private static String pathKey(Source source, String path) {
    long withdrawn = source.timesWithdrawn(path);
    return ownedBy(source)
        + "path/"
        + UUID.nameUUIDFromBytes(path.getBytes(UTF_8))
        + (withdrawn == 0 ? "" : "/" + withdrawn);
  }
}
