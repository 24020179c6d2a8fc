groups:
  - name: mcp-trust-optout
    rules:
      - alert: McpTrustMailboxDown
        expr: mcp_trust_mailbox_up == 0 or mcp_trust_mailbox_read_age_seconds > 2 * 3600
        for: 30m
        labels: { severity: page }
        annotations:
          summary: The opt-out mailbox is not being read, and the 48 hours run from a mail's arrival.
      - alert: McpTrustSuspensionLate
        expr: mcp_trust_optout_late_seconds > 15 * 60
        labels: { severity: page }
        annotations:
          summary: A suspension is overdue. The promise is broken once it is 8 hours late.
      - alert: McpTrustSuspensionCapReached
        expr: mcp_trust_optout_over_cap_requests > 0
        labels: { severity: page }
        annotations:
          summary: Requests past the daily cap wait for proof. Approve or reject them.
      - alert: McpTrustRepliesStuck
        expr: mcp_trust_optout_unsent_mails > 0
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: Replies to opt-out requests are not being sent.
