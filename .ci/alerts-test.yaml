# For `promtool test rules`. Each alert must fire for one series, and not for its healthy twin.
rule_files: [../config/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'tenon_job_work{id="1",type="join",open_ended="false"}', values: "0+5x9 50x30"}
      - {series: 'tenon_job_work{id="2",type="join",open_ended="false"}', values: "0+5x40"}
      - {series: 'tenon_job_work{id="3",type="join",open_ended="true"}', values: "7x40"}
      - {series: 'tenon_job_work{id="4",type="build",open_ended="false"}', values: "7x2 stale"}
    alert_rule_test:
      - {eval_time: 15m, alertname: TenonJobStalled, exp_alerts: []}
      - eval_time: 35m
        alertname: TenonJobStalled
        exp_alerts:
          - exp_labels: {id: "1", type: join, severity: warning}
            exp_annotations: {summary: "Job 1 has stopped getting on; 'tenon jobs 1' says what it waits for."}

  - interval: 1m
    input_series:
      - {series: 'tenon_source_publications{source="quiet"}', values: "3x90"}
      - {series: 'tenon_source_open{source="quiet"}', values: "1x90"}
      - {series: 'tenon_source_publications{source="busy"}', values: "3+1x90"}
      - {series: 'tenon_source_open{source="busy"}', values: "1x90"}
      - {series: 'tenon_source_publications{source="finished"}', values: "3x90"}
      - {series: 'tenon_source_open{source="finished"}', values: "0x90"}
    alert_rule_test:
      - eval_time: 70m
        alertname: TenonSourceSilent
        exp_alerts:
          - exp_labels: {source: quiet, severity: warning}
            exp_annotations: {summary: "The source quiet has been given nothing for an hour."}

  - interval: 1m
    input_series:
      - {series: 'tenon_join_matched_rows{id="1",side="leader"}', values: "0+80x180 14400+10x90"}
      - {series: 'tenon_join_unmatched_rows{id="1",side="leader"}', values: "0+20x180 3600+90x90"}
      - {series: 'tenon_join_matched_rows{id="2",side="leader"}', values: "0+2x271"}
      - {series: 'tenon_join_unmatched_rows{id="2",side="leader"}', values: "0+98x271"}
    alert_rule_test:
      - {eval_time: 170m, alertname: TenonMatchRateFalling, exp_alerts: []}
      - eval_time: 260m
        alertname: TenonMatchRateFalling
        exp_alerts:
          - exp_labels: {id: "1", severity: warning}
            exp_annotations: {summary: "Job 1 matches less than half as many of its rows as it did."}

  - interval: 1m
    input_series:
      - {series: 'tenon_masters{instance="a"}', values: "1x20"}
      - {series: 'tenon_masters_expected{instance="a"}', values: "3x20"}
      - {series: 'tenon_masters{instance="b"}', values: "2x9 1x10"}
      - {series: 'tenon_masters_expected{instance="b"}', values: "3x20"}
    alert_rule_test:
      - {eval_time: 8m, alertname: TenonMajorityLost, exp_alerts: []}
      - eval_time: 15m
        alertname: TenonMajorityLost
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No master sees a majority of the masters, so the cluster does not serve."}
