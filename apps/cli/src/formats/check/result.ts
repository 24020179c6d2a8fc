import { isLoopback, plural, visibleJson } from "@mcp-trust/core";
import {
  type CheckReport,
  isUnreadable,
  type Measurement,
  type Skipped,
  type Status,
  type Target,
} from "@mcp-trust/engine";

export interface Checked {
  target: Target;
  report: CheckReport;
  /** With `--save`: its part of the file. */
  saved?: Buffer;
}

/** It was not probed, but the package that it runs may have findings. */
export interface Unprobed extends Skipped, Pick<CheckReport, "findings" | "failedOn"> {}

export type Result = Checked | Unprobed;

export function statusOf(result: Result): Status | "SKIPPED" {
  if ("report" in result) return result.report.status;
  return result.failedOn.length > 0 ? "FAIL" : "SKIPPED";
}

/** The config or list that names this server. */
export function fileOf(result: Result): string | undefined {
  if (!("report" in result)) return result.source?.path;
  return result.target.subject.kind === "url" ? result.target.source?.path : undefined;
}

export function checkedOf(results: Result[]): Checked[] {
  return results.filter((result) => "report" in result);
}

export function labelOf({ name, shown }: Target): string {
  const where = shown.replace(/^file:/, "");
  return name === undefined ? where : `${name} (${where})`;
}

/** As in `live, grade A (100), 3 tools, MCP 2026-07-28`. None of it is the server's text but the version. */
export function summaryOf({
  state,
  grade,
  score,
  signedIn,
  toolCount,
  protocolVersion,
  transport,
}: CheckReport): string {
  return [
    state,
    grade && `grade ${grade} (${score}${signedIn ? "; signed in, not the public grade" : ""})`,
    toolCount !== null && plural(toolCount, "tool"),
    /^[\d-]+$/.test(protocolVersion ?? "") && `MCP ${protocolVersion}`,
    transport === "sse" && "HTTP+SSE",
  ]
    .filter(Boolean)
    .join(", ");
}

/** The reason, unless all went well or a finding already gives it. */
export function reasonOf({ state, status, reason, findings }: CheckReport): string | null {
  const isTold = findings.some(({ id }) =>
    ["handshake_failed", "not_an_mcp_server", "tls_failed"].includes(id),
  );
  const wentWell = (state === null || state === "live") && status !== "UNKNOWN";
  return wentWell || isTold ? null : reason;
}

export function serverCardLine({ status, summary }: NonNullable<CheckReport["serverCard"]>): string {
  const hint = status === "valid" || status === "invalid" ? " `mcp-trust card` shows each rule." : "";
  return `Server Card: ${summary}.${hint}`;
}

/** A comparison with an index that is neither a finding nor among what was not checked. */
export function agreementOf({ index }: CheckReport): string[] {
  return index?.toolsHash && index.status !== "differs" ? [index.summary] : [];
}

export function notCheckedLine(results: Result[]): string {
  const parts = new Set(checkedOf(results).flatMap(({ report }) => report.notChecked));
  const unreadable = new Set(results.filter(isUnreadable).map(({ name }) => name));
  const skipped = results.filter((result) => "skipped" in result && !result.unreadable).length;
  for (const file of unreadable) parts.add(`what could not be read in ${file}`);
  if (skipped > 0) parts.add(plural(skipped, "skipped server"));
  return [...parts].join("; ");
}

export function asJson(result: Result): object {
  if ("report" in result) return { name: result.target.name, file: fileOf(result), ...result.report };
  const nothing = { url: null, state: null, score: null, grade: null, toolsHash: null, toolCount: null };
  const rest = {
    transport: null,
    protocolVersion: null,
    flags: [],
    capabilities: null,
    findings: result.findings,
  };
  return {
    name: result.name,
    file: fileOf(result),
    schemaVersion: 1,
    status: statusOf(result),
    failedOn: result.failedOn,
    reason: result.skipped,
    ...nothing,
    ...rest,
  };
}

/** With all that it takes to judge it again, under the names that an index's report uses. */
export function asSaved(result: Checked, { observation, verdict }: Measurement): object {
  const { id, subject } = result.target;
  if (subject.kind === "list") return { ...asJson(result), tools: subject.tools };
  if (subject.kind === "report") return { ...subject.report, ...asJson(result), id };
  const evidence = { observation, flagMatches: verdict.flags, history: verdict.rounds };
  return { ...asJson(result), id, excusePlainHttp: isLoopback(subject.url), ...evidence };
}

/** One object for one target, and an array for several. */
export function savedFile(results: Result[]): Buffer {
  const parts = results.map(
    (result) => ("saved" in result && result.saved) || Buffer.from(visibleJson(asJson(result))),
  );
  if (parts.length === 1) return Buffer.concat(parts);
  const separated = parts.flatMap((part, at) => (at === 0 ? [part] : [Buffer.from(",\n"), part]));
  return Buffer.concat([Buffer.from("[\n"), ...separated, Buffer.from("\n]")]);
}
