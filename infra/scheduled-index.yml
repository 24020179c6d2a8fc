# An index with no server, as a GitHub Actions workflow. docs/data.md says how to set it up.
name: Index

on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
    inputs:
      first-run:
        description: There is no backup yet
        type: boolean
      new-log:
        description: Start a new log, since the backup cannot be continued
        type: boolean

# Two runs from one backup would sign two histories.
concurrency:
  group: index
  cancel-in-progress: false

permissions:
  contents: read

env:
  MCP_TRUST_CONTACT: ${{ vars.CONTACT }}
  MCP_TRUST_EXPORT_URL: ${{ vars.SITE_URL }}
  MCP_TRUST_DATA_LICENCE: ${{ vars.DATA_LICENCE }}
  # Paths on an rclone remote. The backup holds the log's key and the opt-out requests: keep it private.
  BACKUP: ${{ vars.BACKUP }}
  SITE: ${{ vars.SITE }}
  OPT_OUTS: ${{ vars.OPT_OUTS }}
  RCLONE_CONFIG: ${{ github.workspace }}/rclone.conf

jobs:
  index:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install
        env:
          REMOTES: ${{ secrets.RCLONE_CONF }}
        run: |
          node scripts/prepare.mjs
          sudo apt-get update && sudo apt-get install -y rclone
          printf '%s\n' "$REMOTES" > "$RCLONE_CONFIG"

      - name: Refuse to replace an index
        if: inputs.first-run
        run: |
          rclone mkdir "$BACKUP"
          found=$(rclone lsf "$BACKUP" --include index.backup)
          if [ -n "$found" ]; then echo "There is a backup already, so this is no first run."; exit 1; fi

      - name: Restore
        if: ${{ !inputs.first-run }}
        env:
          NEW_LOG: ${{ inputs.new-log }}
        run: |
          rclone copyto "$BACKUP/index.backup" index.backup
          if [ "$NEW_LOG" = true ]; then
            node dist/mcp-trust.js restore index.backup
          else
            mkdir published
            rclone copy "$SITE" published --include /log/checkpoint
            node dist/mcp-trust.js restore index.backup --continue --published published
          fi

      - name: Keep out the hosts that asked
        run: |
          if [ -n "$OPT_OUTS" ]; then
            rclone copyto "$OPT_OUTS" optouts.txt
            node dist/mcp-trust.js optout load optouts.txt --yes
          fi

      # What a crawl stored before it failed or ran out of time is still saved and published.
      - name: Crawl
        id: crawl
        continue-on-error: true
        run: timeout --preserve-status 300m node dist/mcp-trust.js crawl

      # Before the export: a checkpoint that no backup holds could never be continued.
      - name: Back up
        run: |
          node dist/mcp-trust.js backup new.backup
          rclone copyto new.backup "$BACKUP/new.backup"
          rclone moveto "$BACKUP/new.backup" "$BACKUP/index.backup"

      # The checkpoint goes last, so that all that it covers is there when a verifier reads it.
      - name: Export
        run: |
          node dist/mcp-trust.js export site
          rclone copy site "$SITE" --checksum --exclude '.mcp-trust-*' --exclude /log/checkpoint
          rclone sync site "$SITE" --checksum --exclude '.mcp-trust-*'

      - name: Report a failed crawl
        if: steps.crawl.outcome == 'failure'
        run: exit 1
