import { asObject, asString, isObject, type Json, type Observation } from "@mcp-trust/core";
import { measure, readPolicy, reportOn } from "@mcp-trust/engine";
import type { Finding } from "@mcp-trust/judge";
import type { Settings } from "../command-line/settings.ts";
import { emit, notice, type OutputOptions } from "../formats/output.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { mcpreflightRenderers, mcpreflightReport, soleUrl } from "./report.ts";

interface PeerFinding {
  code: string;
  severity: "FAIL" | "WARN" | "INFO";
  message: string;
}

/** Our findings that have a code there. The other errors and warnings keep their ids, in capitals. */
const CODES: Record<string, [string, PeerFinding["severity"]]> = {
  invalid_handshake_result: ["INITIALIZE_RESPONSE_INVALID", "FAIL"],
  not_an_mcp_server: ["INITIALIZE_RESPONSE_INVALID", "FAIL"],
  invalid_list_result: ["TOOLS_LIST_INVALID", "FAIL"],
  required_property_undefined: ["REQUIRED_PROPERTY_UNDEFINED", "FAIL"],
  tls_failed: ["TLS_FAILED", "FAIL"],
  no_tool_description: ["TOOL_DESCRIPTION_MISSING", "WARN"],
};

const inputOf = (tool: Json) => asObject(asObject(tool).inputSchema);
const isUndescribed = (property: Json): boolean => !asString(asObject(property).description);

/** Its codes that are finer than our rules. */
const TOOL_CODES: [string, PeerFinding["severity"], string, (tool: Json) => boolean][] = [
  ["TOOL_NAME_MISSING", "FAIL", "no name", (tool) => !asString(asObject(tool).name)],
  [
    "INPUT_SCHEMA_NOT_OBJECT",
    "FAIL",
    "no inputSchema of type object",
    (tool) => inputOf(tool).type !== "object",
  ],
  [
    "PROPERTIES_INVALID",
    "FAIL",
    "properties that are no object",
    (tool) => "properties" in inputOf(tool) && !isObject(inputOf(tool).properties),
  ],
  [
    "PROPERTY_DESCRIPTION_MISSING",
    "WARN",
    "a parameter with no description",
    (tool) => Object.values(asObject(inputOf(tool).properties)).some(isUndescribed),
  ],
];

function translated({ id, level, message }: Finding, { obstacle }: Observation): PeerFinding[] {
  const failedStep = obstacle?.step === "tools_list" ? "invalid_list_result" : "invalid_handshake_result";
  const known = CODES[id === "handshake_failed" ? failedStep : id];
  if (known) return [{ code: known[0], severity: known[1], message }];
  return level === "info"
    ? []
    : [{ code: id.toUpperCase(), severity: level === "error" ? "FAIL" : "WARN", message }];
}

function toolFindings(tools: Json[]): PeerFinding[] {
  if (tools.length === 0) return [{ code: "NO_TOOLS", severity: "WARN", message: "It lists no tools." }];
  return TOOL_CODES.flatMap(([code, severity, what, applies]) => {
    const count = tools.filter(applies).length;
    const message = `Tools with ${what}: ${count}, first number ${tools.findIndex(applies) + 1}.`;
    return count > 0 ? [{ code, severity, message }] : [];
  });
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
    ...(list ? toolFindings(list.tools) : []),
    ...ours.findings.flatMap((finding) => translated(finding, observation)),
  ].sort((a, b) => Number(b.severity === "FAIL") - Number(a.severity === "FAIL"));
  const status = findings.some(({ severity }) => severity === "FAIL") ? "FAIL" : ours.status;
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
  const lines = findings.map(({ code, severity, message }): [string, string] => [
    `${severity} ${code}`,
    message,
  ]);
  if (list) lines.unshift(["Tools", `${toolCount} in ${toolsBytes} bytes, over MCP ${protocolVersion}`]);
  emit(options, mcpreflightRenderers(report, lines));
  process.exitCode = status === "FAIL" ? 1 : 0;
}
