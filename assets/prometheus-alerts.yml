# Alert rules for `ringside serve`. Add this file to rule_files in prometheus.yml.
groups:
  - name: ringside
    rules:
      - alert: RingsideNoisyNeighbour
        # Waits for a domain's own threads, its quota or an idle CPU are nobody else's doing.
        expr: |
          (
            rate(ringside_domain_delay_seconds_total{by!~"idle|throttled|unknown"}[5m]) > 0.25
            unless on (instance, domain, by)
              label_replace(ringside_domain_info, "by", "$1", "domain", "(.*)")
          )
          * on (instance, domain) group_left (name)
            ringside_domain_info{kind=~"container|vm|cgroup"}
          * on (instance, by) group_left (holder)
            label_replace(
              label_replace(ringside_domain_info, "by", "$1", "domain", "(.*)"),
              "holder", "$1", "name", "(.*)")
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} waits for CPUs that {{ $labels.holder }}
            holds. Move or limit one of the two.

      - alert: RingsideThrottled
        expr: |
          (rate(ringside_domain_throttled_seconds_total[5m]) > 0.25)
          * on (instance, domain) group_left (name) ringside_domain_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} on {{ $labels.instance }} is held back by its CPU quota. Raise its
            limit, or give it fewer threads.

      - alert: RingsideGpuErrors
        expr: |
          (delta(ringside_gpu_xid_errors[15m]) > 0 or delta(ringside_gpu_ecc_uncorrected_errors[15m]) > 0)
          * on (instance, device) group_left (name) ringside_gpu_info
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.name }} {{ $labels.device }} on {{ $labels.instance }} has had an Xid or an
            uncorrected memory error. dmesg has the details.

      - alert: RingsideGpuHot
        expr: |
          (ringside_gpu_temperature_celsius > 90)
          * on (instance, device) group_left (name) ringside_gpu_info
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.name }} {{ $labels.device }} on {{ $labels.instance }} is over 90 °C. Check
            its cooling.

      - alert: RingsideLosingRecords
        expr: |
          max by (instance) (rate(ringside_source_gap_seconds_total[5m])) > 0.01
          and on (instance) rate(ringside_lost_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            ringside on {{ $labels.instance }} is losing records, so its figures are too low. Give it
            more CPU, or fewer --channels.

      - alert: RingsideBlind
        expr: ringside_source_up{source="sched"} == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            ringside on {{ $labels.instance }} does not see the scheduler. `ringside doctor` says why.
