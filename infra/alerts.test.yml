# Run with: promtool test rules infra/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: an index of 40 servers stops probing
    interval: 1m
    input_series:
      - { series: 'mcp_trust_due_endpoints{instance="a"}', values: 0x60 40x60 }
      - { series: 'mcp_trust_work_ready{instance="a"}', values: 0x60 1x60 }
      - { series: 'mcp_trust_probes_last_hour{instance="a",state="live"}', values: 0x120 }
    alert_rule_test:
      - { eval_time: 70m, alertname: McpTrustNotProbing }
      - eval_time: 80m
        alertname: McpTrustNotProbing
        exp_alerts:
          - exp_labels: { instance: a, severity: page }
            exp_annotations:
              summary: Endpoints are due, and nothing has been probed for an hour.

  - name: an index that works through its backlog, or waits at a host's request, is not stalled
    interval: 1m
    input_series:
      - { series: 'mcp_trust_due_endpoints{instance="busy"}', values: 40x60 }
      - { series: 'mcp_trust_work_ready{instance="busy"}', values: 1x60 }
      - { series: 'mcp_trust_probes_last_hour{instance="busy",state="live"}', values: 3x60 }
      - { series: 'mcp_trust_probes_last_hour{instance="busy",state="broken"}', values: 0x60 }
      - { series: 'mcp_trust_due_endpoints{instance="waiting"}', values: 400x60 }
      - { series: 'mcp_trust_work_ready{instance="waiting"}', values: 0x60 }
      - { series: 'mcp_trust_probes_last_hour{instance="waiting",state="live"}', values: 0x60 }
    alert_rule_test:
      - { eval_time: 60m, alertname: McpTrustNotProbing }

  - name: the registry leaves out 21 of 40 names for an hour
    interval: 1m
    input_series:
      - { series: 'mcp_trust_held_removals{instance="a"}', values: 0x30 21x60 0x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: McpTrustRemovalsHeld }
      - eval_time: 50m
        alertname: McpTrustRemovalsHeld
        exp_alerts:
          - exp_labels: { instance: a, severity: ticket }
            exp_annotations:
              summary: The registry left out many names. They leave the index after 3 days, or on crawl --accept-removals.
      - { eval_time: 100m, alertname: McpTrustRemovalsHeld }

  - name: rounds take three days, and the oldest endpoint is five days late, or thirteen
    interval: 1m
    input_series:
      - { series: 'mcp_trust_round_projected_seconds{instance="a"}', values: 259200x180 }
      - { series: 'mcp_trust_oldest_due_lag_seconds{instance="a"}', values: 432000x90 1123200x90 }
    alert_rule_test:
      - { eval_time: 80m, alertname: McpTrustLagging }
      - eval_time: 170m
        alertname: McpTrustLagging
        exp_alerts:
          - exp_labels: { instance: a, severity: ticket }
            exp_annotations:
              summary: An endpoint has been due for longer than a Retry-After or four rounds explain.
