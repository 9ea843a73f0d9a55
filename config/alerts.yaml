# Prometheus rules. Scrape /metrics of every master, and list this file under rule_files.
# Each master reports the whole cluster, so the rules take the highest value of all.
groups:
  - name: tenon
    rules:
      # A join over a source is idle whenever no file comes, so it is left to the next rule.
      - alert: TenonJobStalled
        expr: |
          max by (id, type) (changes(tenon_job_work{open_ended="false"}[10m])) == 0
          and on (id) tenon_job_work
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.id }} has stopped getting on; 'tenon jobs {{ $labels.id }}' says what it waits for."

      # Set the hour to more than the longest pause between your files.
      - alert: TenonSourceSilent
        expr: |
          max by (source) (tenon_source_publications) == max by (source) (tenon_source_publications offset 1h)
          and on (source) tenon_source_open == 1
        labels: {severity: warning}
        annotations:
          summary: "The source {{ $labels.source }} has been given nothing for an hour."

      - record: tenon:join_matched_rows
        expr: max by (id) (tenon_join_matched_rows{side="leader"})
      - record: tenon:join_judged_rows
        expr: tenon:join_matched_rows + max by (id) (tenon_join_unmatched_rows{side="leader"})

      # The last hour against the day before it, once there are enough rows to tell.
      - alert: TenonMatchRateFalling
        expr: |
          delta(tenon:join_matched_rows[1h]) / delta(tenon:join_judged_rows[1h])
            < 0.5 * delta(tenon:join_matched_rows[1d] offset 1h) / delta(tenon:join_judged_rows[1d] offset 1h)
          and delta(tenon:join_judged_rows[1h]) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.id }} matches less than half as many of its rows as it did."

      - alert: TenonMajorityLost
        expr: max(tenon_masters * 2 - tenon_masters_expected) <= 0 or absent(tenon_masters)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No master sees a majority of the masters, so the cluster does not serve."
