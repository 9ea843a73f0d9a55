package dev.tenon.cli;

import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Endpoint;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.Tokens;
import dev.tenon.api.Tracker;
import dev.tenon.api.exec.ExecReport;
import dev.tenon.api.exec.ExecReport.Run;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class ExecTest {
  /** A child, an orphan and a child in another session, whose ids go to the argument's file. */
  private static final String FAMILY =
      """
      test "$1" = quick && exit
      sleep 300 & echo $! >> "$1"
      (sleep 300 & echo $! >> "$1")
      setsid sleep 300 & echo $! >> "$1"
      wait
      """;

  @TempDir Path dir;
  private final Resources resources = new Resources();
  private final Services services = resources.add(Services.inProcess());
  private final Tracker tracker = services.tracker();

  @AfterEach
  void close() {
    resources.close();
  }

  private String script(String text) throws IOException {
    return "sh -- " + Files.writeString(Files.createTempFile(dir, "script", ".sh"), text);
  }

  private Worker worker(String name, int slots, List<String> commands, String... devices) {
    ExecJob exec = new ExecJob(Program.named(commands), List.of(devices));
    WorkerSettings settings =
        new WorkerSettings(WorkerInfo.newSession(name), slots, exec.labels(), List.of(dir), 1 << 20)
            .withLabels(List.of(WorkerSettings.labelOf(name)));
    return resources.add(Worker.start(services, settings, List.of(exec)));
  }

  private List<String> server() {
    Endpoint endpoint = Endpoint.loopback(0, Tokens.NONE, List.of(dir));
    return List.of("--server", resources.add(MasterCommand.serve(endpoint, services)).url());
  }

  private long submit(String command, boolean device, Object... arguments) {
    return tracker
        .submit(new ExecSpec(command, Cli.flat(arguments), null, null, device, 0, false).request())
        .id();
  }

  private ExecReport report(long job) {
    until(() -> assertThat(tracker.job(job).state()).isEqualTo(JobView.State.SUCCEEDED));
    return tracker.job(job).result().as(ExecReport.class);
  }

  private static ExecReport report(Cli run, int status) {
    assertThat(run.status()).as(run.err()).isEqualTo(status);
    return Json.parse(run.out(), ExecReport.class);
  }

  private static void awaitFamily(Path ids) {
    until(() -> assertThat(ids).content().hasLineCount(3));
  }

  private static void assertEnded(Path ids) throws IOException {
    assertThat(ids).isNotEmptyFile();
    for (String id : Files.readAllLines(ids)) {
      String status;
      try {
        status = Files.readString(Path.of("/proc", id, "stat"));
      } catch (NoSuchFileException gone) {
        continue;
      }
      assertThat(status).contains(") Z ");
    }
  }

  @Test
  void failuresAreCountedAndArgumentsStayText() throws IOException {
    String command = script("test \"$1\" = ok || { printf '%s|%s' $# \"$1\" >&2; exit 3; }");
    List<String> odd = List.of("a b; $(id) `id` '*' {} $1 \\", "007", "", "@file", "-n");
    ExecReport report = report(tenon("exec", "--json", command, "--", "ok", odd), 1);
    assertThat(report.total()).isEqualTo(6);
    assertThat(report.failed()).isEqualTo(5);
    assertThat(report.runs()).extracting(Run::exitStatus).containsExactly(0, 3, 3, 3, 3, 3);
    assertThat(report.runs().subList(1, 6))
        .extracting(Run::output)
        .isEqualTo(odd.stream().map(argument -> "1|" + argument).toList());
  }

  @Test
  void aJobCannotChooseAProgramsOptions() {
    assertThat(report(tenon("exec", "--json", "true", "--", "--help", "-1.5"), 1).runs())
        .extracting(Run::exitStatus)
        .containsExactly(null, 0);
  }

  @Test
  void eachRunHasAnEmptyFolderThatIsDeleted() throws IOException {
    Path lines = write(dir.resolve("lines"), "a\r\n\r\nb\r\n");
    String command = script("ls -A; touch mine; pwd; cat; exit 1");
    List<Run> runs = report(tenon("exec", "--json", command, "--arguments-file", lines), 1).runs();
    assertThat(runs).extracting(Run::argument).containsExactly("a", "b");
    assertThat(runs)
        .extracting(Run::output)
        .doesNotHaveDuplicates()
        .allSatisfy(output -> assertThat(Path.of(output.strip())).isAbsolute().doesNotExist());
  }

  @Test
  void runsOnEachBlockOfADataset() throws IOException {
    Path log = Logs.writeLog(dir.resolve("log.csv"), 30, 1);
    Cli.join(log, log, dir.resolve("out"), "--merge", "--partitions", 1, "--block-rows", 10).ok();
    Cli run = tenon("exec", "--json", "test -s", "--input", dir.resolve("out/merged"));
    assertThat(report(run, 0).runs()).hasSize(3).allMatch(one -> one.argument().endsWith(".data"));
  }

  @Test
  void everyFailureKeepsTheEndOfItsOutputWithinTheLimits() throws IOException {
    String command = script("head -c 200000 /dev/zero; printf 'end %s' $1; exit 1");
    Cli run = tenon("exec", "--json", command, IntStream.range(0, 40).boxed().toList());
    assertThat(run.out().length()).isLessThan(Limits.VALUE_CHARS);
    assertThat(report(run, 1).runs())
        .hasSize(40)
        .allSatisfy(one -> assertThat(one.output()).endsWith("\0end " + one.task()));
  }

  @Test
  void theTimeLimitKillsOneRunAndTheJobGoesOn() {
    Cli run = tenon("exec", "--json", "sleep", "300", "301", "--time-limit", "100ms");
    assertThat(report(run, 1).runs())
        .hasSize(2)
        .allMatch(one -> one.failure().contains("time limit") && one.exitStatus() == null);
    assertThat(ProcessHandle.current().children())
        .noneMatch(child -> child.info().command().orElse("").endsWith("/sleep"));
  }

  @Test
  void whatACommandLeavesRunningIsKilled() throws IOException {
    Path ids = dir.resolve("ids");
    tenon("exec", script("sleep 300 & echo $! > \"$1\""), ids).ok();
    assertEnded(ids);
  }

  @Test
  void cancellingKillsTheTreeAndGivesTheDeviceToAJobThatWaited() throws IOException {
    worker("w", 2, List.of("family=" + script(FAMILY)), "7");
    Path ids = dir.resolve("ids");
    long holder = submit("family", true, ids);
    awaitFamily(ids);
    ExecSpec quick = new ExecSpec("family", List.of("quick"), null, null, true, 0, false);
    long waiter = tracker.submit(quick.request().withMaxAttempts(1)).id();
    until(() -> assertThat(tracker.job(waiter).waitingFor()).isEqualTo("a free device on w"));
    tracker.cancel(holder);
    assertThat(report(waiter).runs()).extracting(Run::device).containsExactly("7");
    assertEnded(ids);
  }

  @Test
  void aWorkerThatStopsKillsTheTreeAndAnotherRunsTheTaskAgain() throws IOException {
    Worker first = worker("first", 1, List.of("work=" + script(FAMILY)));
    Path ids = dir.resolve("ids");
    long job = submit("work", false, ids);
    awaitFamily(ids);
    first.close();
    assertEnded(ids);
    worker("second", 1, List.of("work=true"));
    assertThat(report(job).runs()).extracting(Run::worker).containsExactly("second");
  }

  @Test
  void aDeviceHasOneHolderAndOtherRunsSeeNone() throws IOException {
    String lock = dir + "/held-$CUDA_VISIBLE_DEVICES";
    String hold = script("mkdir " + lock + " || exit 9; sleep 0.02; rmdir " + lock + "; exit 1");
    String look = script("test \"${CUDA_VISIBLE_DEVICES-all}\" = ''");
    worker("w", 4, List.of("hold=" + hold, "look=" + look), "0", "1");
    List<Run> runs = report(submit("hold", true, 1, 2, 3, 4, 5, 6, 7, 8)).runs();
    assertThat(runs).extracting(Run::exitStatus).hasSize(8).containsOnly(1);
    assertThat(runs).extracting(Run::device).containsOnly("0", "1");
    assertThat(report(submit("look", false, 1)).failed()).isZero();
  }

  @Test
  void aCommandThatNoWorkerNamesWaitsAndSaysSo() {
    worker("w", 1, List.of());
    Path file = dir.resolve("made");
    long labelled = submit("touch", false, file);
    Map<String, Object> spec = Map.of("command", "touch", "arguments", List.of(file.toString()));
    long bare = tracker.submit(JobRequest.of(ExecSpec.TYPE, spec)).id();
    until(() -> assertThat(tracker.job(labelled).waitingFor()).endsWith("label command:touch"));
    until(() -> assertThat(tracker.job(bare).waitingFor()).endsWith("the command touch"));
    assertThat(file).doesNotExist();
  }

  @Test
  void onAClusterAJobIsPinnedFailsFastAndStaysInsideTheRoots() throws IOException {
    Path seen = dir.resolve("seen");
    List<String> commands =
        List.of("note=" + script("echo $1 >> " + seen + "; echo no luck; test $1 = ok"));
    worker("a", 1, commands);
    worker("b", 1, commands);
    List<String> server = server();
    Cli fast = tenon("exec", "note", "ok", "bad", "never", "--fail-fast", "--worker", "b", server);
    assertThat(fast.status()).isEqualTo(1);
    assertThat(fast.err()).contains("'bad' exited with status 1: no luck");
    assertThat(seen).hasContent("ok\nbad");
    assertThat(
            report(tenon("exec", "--json", "note", "ok", "ok", "--worker", "a", server), 0).runs())
        .extracting(Run::worker)
        .containsExactly("a", "a");
    tenon("exec", "/bin/true", "x", server).refused("no command's name");
    tenon("exec", "note", "--input", dir.getParent(), server).refused("roots");
    Path job = write(dir.resolve("job.yaml"), "type: exec\nspec: {command: note, arguments: [x]}");
    assertThat(tenon("submit", job, server).status()).isEqualTo(1);
    tenon("submit", job).refused("--server");
    write(job, "type: exec\nspec:\n  command: note\n  argument: [x]");
    tenon("submit", job, server)
        .refused("job.yaml, line 4: 'argument' is not known here; did you mean 'arguments'?");
    write(job, "type: exec\nspec: {command: note, arguments: [1.10, 007, 7]}");
    assertThat(tenon("submit", job, server, "--detach", "--json").out())
        .contains("[\"1.10\",\"007\",\"7\"]");
  }

  @Test
  void aProcessKeepsItsSecretsAndTakesItsCommandsWithIt() throws Exception {
    Processes processes = resources.add(new Processes(dir));
    for (String name : List.of("TENON_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD")) {
      processes.environment.put(name, "hush-hush");
    }
    Path ids = dir.resolve("ids");
    Process exec = processes.start("exec", script("env > \"$1.env\"\n" + FAMILY), ids);
    awaitFamily(ids);
    exec.destroy();
    processes.exit(exec);
    assertEnded(ids);
    assertThat(dir.resolve("ids.env")).content().contains("TENON_TASK=0").doesNotContain("hush");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "true|needs a name",
        "a b=true|no command's name",
        "a=|fixed program",
        "a={} x|fixed program",
        "a=no-such-program|no program here",
        "a=echo 'open|not closed",
        "a=sh -c 'echo {}'|word of its own"
      })
  void aBadCommandStopsTheWorkersStart(String command, String message) {
    tenon("worker", "--command", command).refused(message);
  }

  @Test
  void badUsageIsRefused() {
    tenon("exec", "true").refused("exactly one");
    tenon("exec", "true", "a", "--input", dir).refused("exactly one");
    tenon("exec", "true", "a", "--device").refused("--devices 0,1");
    tenon("exec", "true", "a", "--devices", "0,0").refused("once");
    tenon("exec", "true", "a", "--worker", "w").refused("--server");
    tenon("exec", "true", "a".repeat(5000)).refused("file's path");
  }

  @Test
  void aKilledWorkerTakesItsCommandsAndTheirChildrenAlong() throws Exception {
    Path ids = dir.resolve("ids");
    try (Processes processes = new Processes(dir)) {
      Process tenon = processes.start("exec", script(FAMILY), ids);
      awaitFamily(ids);
      tenon.destroyForcibly().waitFor();
      until(() -> assertEnded(ids));
    }
  }
}
