groups:
  - name: mcp-trust
    rules:
      - alert: McpTrustMetricsMissing
        expr: absent(mcp_trust_due_endpoints)
        for: 5m
        labels: { severity: page }
        annotations:
          summary: The scheduler or Postgres is down.
      - alert: McpTrustNotProbing
        expr: mcp_trust_work_ready == 1 and on (instance) sum by (instance) (mcp_trust_probes_last_hour) == 0
        for: 15m
        labels: { severity: page }
        annotations:
          summary: Endpoints are due, and nothing has been probed for an hour.
      - alert: McpTrustOwnOutage
        expr: mcp_trust_workers_cut_off > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: A worker cannot reach the control URL and has paused.
      - alert: McpTrustQueueDown
        expr: mcp_trust_queue_up == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Redis does not answer.
      - alert: McpTrustImportStale
        expr: mcp_trust_import_age_seconds > 3 * 3600 or mcp_trust_import_failing == 1
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: The registry is not being imported.
      - alert: McpTrustRemovalsHeld
        expr: mcp_trust_held_removals > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: The registry left out many names. They leave the index after 3 days, or on crawl --accept-removals.
      - alert: McpTrustRoundsStretch
        expr: mcp_trust_round_projected_seconds > mcp_trust_interval_seconds
        for: 6h
        labels: { severity: ticket }
        annotations:
          summary: A full round no longer fits into the interval.
      - alert: McpTrustLagging
        expr: >-
          mcp_trust_oldest_due_lag_seconds > 30 * 3600
          unless mcp_trust_oldest_due_lag_seconds < 4 * mcp_trust_round_projected_seconds
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: An endpoint has been due for longer than a Retry-After or four rounds explain.
