name: MCP Trust check
description: Checks an MCP server read-only, or compares it with a pinned baseline.
branding:
  icon: shield
  color: blue

inputs:
  endpoint:
    description: >-
      A URL. For check, baseline and drift also a file, or several targets, one a line.
      drift needs none, and then compares all that is pinned.
  mode:
    description: schema, check, inspect, baseline or drift
    default: schema
  format:
    description: Of the report in the log and in the report file. markdown or json; for check also text or sarif.
    default: markdown
  baseline:
    description: >-
      The file that baseline writes and drift reads. By default mcpreflight-baseline.json; without that file,
      drift reads mcp-trust.lock.json.
  fail-on:
    description: >-
      true fails the job on FAIL, DRIFTED or UNKNOWN, and false never does. Any other value is true, and goes
      to --fail-on of check (warn, flag, finding ids) or drift (a severity).
    default: "true"
  header:
    description: >-
      Sent to the URL in endpoint, as "Name: value", one a line. ${NAME} in a value is read from the step's env.
  config-headers:
    description: true sends each config entry's own headers.
    default: "false"
  allow-env:
    description: VARIABLE=ORIGIN, one a line. A config's header may send that variable to that origin alone.
  require-tools:
    description: true makes a server whose tool list is unseen UNKNOWN.
    default: "false"

outputs:
  status:
    description: PASS, AUTH_GATED, FAIL, UNKNOWN, UNCHANGED or DRIFTED. Over several targets, the worst.
    value: ${{ steps.run.outputs.status }}
  exit-code:
    description: Of the command, whatever fail-on says.
    value: ${{ steps.run.outputs.exit-code }}
  grade:
    description: A to F, in mode check. Over several targets, the worst.
    value: ${{ steps.run.outputs.grade }}
  score:
    description: 0 to 100, in mode check. Over several targets, the lowest.
    value: ${{ steps.run.outputs.score }}
  report:
    description: The path of the report, in the chosen format.
    value: ${{ steps.run.outputs.report }}
  json:
    description: The path of the report as JSON.
    value: ${{ steps.run.outputs.json }}

runs:
  using: composite
  steps:
    - name: Build mcp-trust
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/prepare.mjs"
    - name: Run mcp-trust
      id: run
      shell: bash
      env:
        INPUT_ENDPOINT: ${{ inputs.endpoint }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_HEADER: ${{ inputs.header }}
        INPUT_CONFIG_HEADERS: ${{ inputs.config-headers }}
        INPUT_ALLOW_ENV: ${{ inputs.allow-env }}
        INPUT_REQUIRE_TOOLS: ${{ inputs.require-tools }}
      run: node "$GITHUB_ACTION_PATH/action/run.mjs"
