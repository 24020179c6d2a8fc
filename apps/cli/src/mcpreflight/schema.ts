import type { Observation } from "@mcp-trust/core";
import { measure, readPolicy, reportOn } from "@mcp-trust/engine";
import { type Finding, MCPREFLIGHT_RULES, type Remark, remarksOf } from "@mcp-trust/judge";
import type { Settings } from "../command-line/settings.ts";
import { notice, type OutputOptions } from "../formats/output.ts";
import type { Line } from "../formats/report-lines.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { emitReport, mcpreflightReport, SEVERITIES, soleUrl, worstOf } from "./report.ts";

/** Our findings that have a code there. The other errors and warnings keep their ids. */
const CODES: Record<string, Omit<Remark, "message">> = {
  invalid_handshake_result: { id: "initialize_response_invalid", level: "error" },
  not_an_mcp_server: { id: "initialize_response_invalid", level: "error" },
  invalid_list_result: { id: "tools_list_invalid", level: "error" },
  required_property_undefined: { id: "required_property_undefined", level: "error" },
  tls_failed: { id: "tls_failed", level: "error" },
  no_tool_description: { id: "tool_description_missing", level: "warn" },
  rule_not_checked: { id: "rule_not_checked", level: "unknown" },
};

function translated({ id, level, message }: Finding, { obstacle }: Observation): Remark[] {
  const failedStep = obstacle?.step === "tools_list" ? "invalid_list_result" : "invalid_handshake_result";
  const known = CODES[id === "handshake_failed" ? failedStep : id];
  return known || level !== "info" ? [{ id, level, message, ...known }] : [];
}

export async function schema(settings: Settings, inputs: string[], options: OutputOptions): Promise<void> {
  const target = soleUrl(inputs);
  const measurement = await measure(target, probeOptions(settings));
  const ours = reportOn({ kind: "url", ...target }, measurement, { policy: readPolicy({}) });
  if (ours.status === "UNKNOWN") {
    process.exitCode = 2;
    return notice(`UNKNOWN: ${ours.reason}`);
  }

  const { observation } = measurement;
  const { handshake, list, obstacle, oauth } = observation;
  const findings = [
    ...(list ? remarksOf(MCPREFLIGHT_RULES, list.tools) : []),
    ...ours.findings.flatMap((finding) => translated(finding, observation)),
  ]
    .sort((a, b) => Number(b.level === "error") - Number(a.level === "error"))
    .map(({ id, level, message }) => ({ code: id.toUpperCase(), severity: SEVERITIES[level], message }));
  const status = worstOf(findings.map(({ severity }) => severity)) ?? ours.status;
  const inform = (code: string, message: string): number =>
    findings.push({ code, severity: "INFO", message });
  if (status === "PASS")
    inform("STATIC_SCHEMA_CHECKS_PASSED", "The handshake and the tool schemas are sound.");
  if (status === "AUTH_GATED") inform("AUTH_GATE_DETECTED", ours.reason);
  const isGated = ours.state === "auth_required" && obstacle?.type === "answer";
  if (isGated && oauth?.metadataUrl)
    inform("AUTH_GATE_VERIFIED", "Its resource metadata names an authorization server.");

  const { protocolVersion, toolCount, toolsBytes, toolsTokensEstimate } = ours;
  const size = { toolsBytes, toolsTokensEstimate };
  const authGate = isGated && {
    status: oauth?.metadataUrl ? "gated-verified" : "gated",
    httpStatus: obstacle.status,
    resourceMetadata: oauth?.metadataUrl ?? oauth?.namedUrl ?? null,
  };
  const report = {
    ...mcpreflightReport("schema", target.shown, status, ["No tool was called, and no credential was sent."]),
    mcp: { protocolVersion, serverInfo: handshake?.serverInfo ?? null, toolCount, ...size },
    ...size,
    ...(authGate && { authGate }),
    findings,
  };
  const lines = findings.map(({ code, severity, message }): Line => [`${severity} ${code}`, message]);
  if (list) lines.unshift(["Tools", `${toolCount} in ${toolsBytes} bytes, over MCP ${protocolVersion}`]);
  emitReport(options, report, lines);
}
