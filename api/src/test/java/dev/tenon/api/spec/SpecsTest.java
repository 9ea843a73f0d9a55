package dev.tenon.api.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import dev.tenon.api.Json;
import dev.tenon.api.Span;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.join.JoinSpecBuilder;
import dev.tenon.api.join.KeySpec;
import dev.tenon.api.join.MatchSpec;
import dev.tenon.api.join.PartySpec;
import dev.tenon.api.join.RunSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.FieldWords;
import dev.tenon.api.trainset.HistoryColumn;
import dev.tenon.api.trainset.StepOptions;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.api.trainset.TableSpec;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecsTest {
  private static final String PATHS = "'leader': '/a', 'follower': '/b', 'out': '/c'";

  /** JSON with single quotes and without its outer braces. */
  private static Json json(String fields) {
    return Json.parse("{" + fields.replace('\'', '"') + "}", Json.class);
  }

  private static Map<String, String> mistakes(String type, String fields) {
    return catchThrowableOfType(TenonException.class, () -> Specs.checked(type, json(fields)))
        .fields();
  }

  @Test
  void everySpellingGivesOneNormalForm() {
    Json built =
        JoinSpec.builder(new JoinInput.Files("/a"), new JoinInput.Files("/b"), "/c")
            .keys(KeySpec.of("id"))
            .matching(
                MatchSpec.builder()
                    .joiner(JoinSpec.Joiner.ATTRIBUTION)
                    .window(Duration.ofHours(2))
                    .build())
            .followerReading(InputSpec.builder().nulls(List.of("-")).build())
            .run(RunSpec.builder().memory(2 << 20).build())
            .build()
            .request()
            .spec();
    for (String spelled :
        List.of(
            "'key': 'id', 'joiner': 'attribution', 'window': '2h', 'follower-null': '-', 'memory':"
                + " '2m'",
            "'follower_nulls': ['-'], 'memory': 2097152, 'window': 7200000, 'key': ['id'],"
                + " 'joiner': 'ATTRIBUTION', 'merge': false, 'mark': null",
            "'key': ['id'], 'joiner': 'ATTRIBUTION', 'window': '120m', 'memory': '2MiB', 'options':"
                + " {'follower': {'nulls': ['-']}}")) {
      assertThat(Specs.checked("join", json(PATHS + ", " + spelled))).isEqualTo(built);
    }
    assertThat(built.toString())
        .contains("\"window\":7200000", "\"followerNulls\":[\"-\"]", "\"blockBytes\":67108864")
        .doesNotContain("merge");
    assertThat(Specs.migrated("join", built)).isEqualTo(built);
  }

  @Test
  void oneAnswerNamesEveryMistake() {
    assertThat(
            mistakes(
                "join",
                "'leader': '/a', 'follower': '/b', 'windwo': 1, 'negativeRate': 2, 'joiner':"
                    + " 'fast', 'seed': 1.5, 'key': 'a', 'Key': 'b'"))
        .containsOnly(
            entry("out", "--out is missing."),
            entry("windwo", "'windwo' is not known here; did you mean 'window'?"),
            entry("negativeRate", "--negative-rate takes a number from 0 to 1."),
            entry("joiner", "--joiner takes exact, sort-run, stream or attribution."),
            entry("seed", "--seed takes a whole number."),
            entry("Key", "--key is given twice."));
  }

  @Test
  void aRuleNamesTheFollowersTwin() {
    assertThat(mistakes("join", PATHS + ", 'followerSelect': ['a', 'a']"))
        .containsOnly(
            entry("followerSelect", "--follower-select takes the names of columns, each once."));
  }

  @Test
  void aSpecFromABuilderIsCheckedWhenItBecomesARequest() {
    JoinSpec spec =
        JoinSpecBuilder.builder(JoinSpec.of("/a", "/b", "/c"))
            .party(PartySpec.builder().shareKeys(true).build())
            .build();
    assertThatThrownBy(spec::request).hasMessage("--share-keys is for a join with another party.");
  }

  @Test
  void optionsAreChangedByNameInAnyOrder() {
    JoinSpec spec =
        JoinSpec.of("/a", "/b", "/c").with("window", Duration.ofHours(1)).with("joiner", "stream");
    assertThat(spec.request().spec())
        .isEqualTo(Specs.checked("join", json(PATHS + ", 'joiner': 'stream', 'window': '1h'")));
    assertThatThrownBy(() -> spec.with("windw", 1)).hasMessageContaining("did you mean 'window'?");
    assertThatThrownBy(() -> spec.with("partitions", -1)).hasMessageContaining("from 0 to 10,000");
  }

  @Test
  void aReleasesWholeJoinLosesTheValuesThatStoodForDefaults() {
    String whole =
        PATHS
            + ", 'key': ['id'], 'followerKey': [], 'orKeys': [], 'stats': [], 'peerWorkers': [],"
            + " 'startTime': 0, 'endTime': 0, 'compression': 'NONE', 'blockRows': 4096";
    assertThat(
            Specs.migrated(
                "join",
                json(
                    whole
                        + ", 'options': {'mark': 'y', 'input': {'where': 'ok'}, 'follower':"
                        + " {'timeFormat': 'millis'}}")))
        .isEqualTo(
            Specs.checked(
                "join",
                json(
                    PATHS
                        + ", 'key': 'id', 'mark': 'y', 'where': 'ok', 'followerTimeFormat':"
                        + " 'millis'")));
    assertThat(Specs.migrated("join", json(whole + ", 'options': {'parquetCompression': 'ZSTD'}")))
        .isEqualTo(Specs.checked("join", json(PATHS + ", 'key': 'id', 'compression': 'zstd'")));
  }

  @Test
  void whatAReleaseAcceptedKeepsItsMeaning() {
    String given =
        "'merge': 1, 'joiner': 'STREAM', 'window': '3600000', 'where': 'top', 'select': ['a'],"
            + " 'zone': 'UTC', 'options': {'input': {'where': 'nested', 'select': null, 'zone':"
            + " 'Asia/Tokyo'}}";
    assertThat(Specs.migrated("join", json(PATHS + ", " + given)))
        .isEqualTo(
            Specs.checked(
                "join",
                json(
                    PATHS
                        + ", 'merge': true, 'joiner': 'stream', 'window': '1h', 'where': 'top',"
                        + " 'select': 'a', 'zone': 'Asia/Tokyo'")));
    assertThat(mistakes("join", PATHS + ", 'options': {'follower': {'-': 1}}"))
        .containsOnlyKeys("follower-");
  }

  @Test
  void aSpecWithAMistakeOrOfAnotherTypeIsStoredAsItIs() {
    Json odd = json("'b': 1, 'a': 2");
    assertThat(
            List.of(
                Specs.normal("join", odd), Specs.migrated("join", odd), Specs.checked("mine", odd)))
        .containsOnly(odd);
  }

  @Test
  void everyFileAndFolderIsAPathAndNoSourceOrPeerIs() {
    assertThat(
            Specs.withPaths(
                "join",
                json(
                    "'leader': 'source:s', 'follower': 'b', 'out': 'c', 'key': 'k', 'options':"
                        + " {'follower': {'excludeKeys': 'd'}}"),
                path -> "/" + path))
        .isEqualTo(
            json(
                "'leader': 'source:s', 'follower': '/b', 'out': '/c', 'key': 'k',"
                    + " 'followerExcludeKeys': '/d'"));
    assertThat(
            Specs.withPaths(
                "build",
                json(
                    "'leader': {'input': 'a'}, 'add': [{'label': {'input': 'b', 'exclude_keys':"
                        + " 'c'}}]"),
                path -> "/" + path))
        .isEqualTo(
            json(
                "'leader': {'input': '/a'}, 'add': [{'label': {'input': '/b', 'exclude_keys':"
                    + " '/c'}}]"));
  }

  @Test
  void aTypedBuildIsItsFile() {
    Map<String, HistoryColumn> columns = new LinkedHashMap<>();
    columns.put("z", HistoryColumn.over(Span.ALL).count("*").build());
    columns.put("a", HistoryColumn.over(Span.of("1w")).sum("cents").build());
    BuildSpec built =
        BuildSpec.builder(
                TableSpec.of("/a"),
                List.of(
                    StepSpec.Label.builder(
                            TableSpec.builder("/b").select(List.of()).build(), StepOptions.of("id"))
                        .window(Span.of(Duration.ofHours(1)))
                        .build(),
                    StepSpec.History.builder(TableSpec.of("/c"), StepOptions.of("user"), columns)
                        .build()),
                "/out")
            .build();
    BuildSpec read =
        new BuildSpec(
            json(
                "'leader': {'input': '/a'}, 'out': '/out', 'add': [{'label': {'input': '/b', 'key':"
                    + " 'id', 'select': [], 'window': '60m'}}, {'history': {'input': '/c', 'key':"
                    + " 'user', 'columns': {'z': {'count': '*', 'window': 'all'}, 'a': {'sum':"
                    + " 'cents', 'window': '7d'}}}}]"));
    assertThat(read).isEqualTo(built);
    assertThat(read.request().spec()).isEqualTo(built.request().spec());
    assertThat(built.json().toString()).containsSubsequence("\"select\":[]", "\"z\"", "\"a\"");
  }

  @Test
  void anOptionThatAStepDoesNotTakeIsNeverDroppedSilently() {
    StepSpec timed =
        StepSpec.Lookup.builder(TableSpec.builder("/b").time("ts").build(), StepOptions.of("id"))
            .build();
    assertThatThrownBy(
            BuildSpec.builder(TableSpec.of("/a"), List.of(timed), "/out").build()::request)
        .hasMessageContaining("time is not taken");
  }

  @Test
  void aBuildsMistakesHaveTheirLinesAndNameNoFlag() {
    assertThat(
            mistakes(
                    "build",
                    "'places': {'file': 'b.yaml', 'lines': {'leader': 1, 'add/0/lookup': 3,"
                        + " 'add/0/lookup/max-age': 4, 'add/1': 5}}, 'leader': {}, 'out': '/o',"
                        + " 'add': [{'lookup': {'input': '/b', 'key': 'k', 'maxAge': '1d', 'zone':"
                        + " 'Mars'}}, {'lable': {}}]")
                .values())
        .containsExactly(
            "b.yaml, line 1: 'input' is missing.",
            "b.yaml, line 4: A lookup takes no 'maxAge'; that is for latest.",
            "b.yaml, line 3: 'zone' takes a name such as Europe/Berlin, or an offset such as"
                + " +08:00.",
            "b.yaml, line 5: 'lable' is not known here; did you mean 'label'?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "mend it, or give --skip-invalid.|mend it, or give skip-invalid: true.",
        "pass --time-format millis or --follower-time-format.|pass time-format: millis.",
        "add --type price=double, or --drop a,b|add type: {price: double}, or drop: [a, b]",
        "has 'it's --seed 4' in the leader's row; give --seed 1|has 'it's --seed 4' in the leader's"
            + " row; give seed: 1",
        "--where needs a column|'where' needs a column",
        "a--key, and --slots 2|a--key, and --slots 2"
      })
  void aBuildsMessagesNameItsFields(String shared, String own) {
    assertThat(FieldWords.of(shared)).isEqualTo(own);
  }
}
