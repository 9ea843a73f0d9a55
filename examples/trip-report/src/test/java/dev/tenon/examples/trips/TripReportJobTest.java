package dev.tenon.examples.trips;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.tracker.Tenon;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TripReportJobTest {
  @TempDir Path dir;
  private final Tenon tenon = Tenon.inProcess();

  @AfterEach
  void close() {
    tenon.close();
  }

  private JobView run(Path file, long rangeBytes) throws Exception {
    JobRequest request =
        JobRequest.of(TripReportJob.TYPE, new TripReportJob.Spec(file.toString(), rangeBytes));
    return tenon.await(tenon.tracker().submit(request).id(), Duration.ofMinutes(1));
  }

  private TripReport report(String text, long rangeBytes) throws Exception {
    JobView job = run(Files.writeString(dir.resolve("trips.txt"), text), rangeBytes);
    assertThat(job.failure()).isNull();
    return job.result().as(TripReport.class);
  }

  private static List<String> drivers(TripReport report) {
    return report.drivers().stream()
        .map(driver -> driver.name() + " " + driver.miles() + " " + driver.mph())
        .toList();
  }

  @Test
  void theSampleGivesWhatTheReadmeShows() throws Exception {
    assertThat(Files.readString(Path.of("README.md")).replaceAll("\\s", ""))
        .contains(run(Path.of("trips.txt"), 64).result().toString().replaceAll("\\s", ""));
  }

  @Test
  void onlyTripsOfFiveToAHundredMilesAnHourCount() throws Exception {
    String trips =
        """
        Driver Slow
        Driver Fast
        Driver Idle
        Trip Slow 08:00 08:06 0.5
        Trip Slow 08:00 08:06 0.499
        Trip Fast 08:00 08:03 5
        Trip Fast 08:00 08:03 5.001
        Trip Fast 23:00 01:57 25
        Trip Idle 08:00 08:00 3
        """;
    TripReport report = report(trips, 1000);
    assertThat(drivers(report)).containsExactly("Fast 30 10.0", "Slow 0.5 5.0", "Idle 0 null");
    assertThat(report.badLines()).isZero();
  }

  @Test
  void everyCutGivesTheSameReport() throws Exception {
    String trips =
        """
        \ufeffTrip Zoë 23:30 0:30 40\r

        Driver 李
        Trip Al 1:00 2:00 9
        Trip 李 24:00 1:00 9
        Driver Zoë\
        """;
    TripReport whole = report(trips, 1000);
    assertThat(drivers(whole)).containsExactly("Zoë 40 40.0", "李 0 null");
    assertThat(whole.badLines()).isEqualTo(2);
    assertThat(whole.firstBadLines()).extracting(TripReport.BadLine::line).containsExactly(4L, 5L);
    for (int cut = 1; cut <= trips.getBytes(UTF_8).length; cut++) {
      assertThat(report(trips, cut)).as("cut at %d", cut).isEqualTo(whole);
    }
  }

  @Test
  void manyDriversAndBadLinesFit() throws Exception {
    TripReport report =
        report(
            IntStream.range(0, 1000)
                .mapToObj(at -> "Driver d" + at + "\nnonsense\n")
                .collect(Collectors.joining()),
            1 << 20);
    assertThat(report.drivers()).hasSize(1000);
    assertThat(report.badLines()).isEqualTo(1000);
    assertThat(report.firstBadLines()).hasSize(TripReport.NAMED_LINES);
  }

  @Test
  void anEmptyFileHasNoDriversAndAMissingOneIsBadInput() throws Exception {
    assertThat(report("", 10).drivers()).isEmpty();
    assertThat(run(dir.resolve("absent"), 10).failure().code()).isEqualTo(ErrorCode.BAD_INPUT);
  }
}
