import type { DiscoveryReport } from "@mcp-trust/card";
import {
  type CheckReport,
  type IndexComparison,
  type ServerCardSummary,
  type Status,
  transportOf,
} from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import {
  type Finding,
  findingsOf,
  GRADES,
  INDEX_RULES,
  LISTING_RULES,
  type ListingFacts,
  listSize,
  PIN_RULES,
  RULES,
  raisedKinds,
  type State,
  serverCardStatus,
  toolChangeOf,
  type Verdict,
  withFindings,
  worstFindingsFirst,
} from "@mcp-trust/judge";
import { compareWithPin, type Pin } from "../pins/pin.ts";
import type { Subject } from "./examine.ts";
import { compareWithIndex, type IndexListsAnswer } from "./index-comparison.ts";
import { type Measurement, wasRefused, whyUnseen } from "./measure.ts";
import type { Policy } from "./policy.ts";

/** What a registry or an index says of a URL, or why it could not be asked. */
export type RegistryAnswer = { listings: ListingFacts[] } | { findings: Finding[] } | { notChecked: string };

export interface CheckContext {
  policy: Policy;
  pin?: Pin;
  registry?: RegistryAnswer;
  indexed?: IndexListsAnswer;
  /** What was found in its entry in a client's config. */
  configured?: Finding[];
}

const FAILING_STATES: State[] = ["broken", "not_mcp", "tls_invalid"];
const STATUSES: Partial<Record<State, Status>> = {
  live: "PASS",
  auth_required: "AUTH_GATED",
  payment_required: "AUTH_GATED",
};

function allFindings(
  measurement: Measurement,
  { policy: { ignored }, pin, registry }: CheckContext,
): Finding[] {
  let { findings } = measurement.verdict;
  const facts = { hasTools: measurement.list !== null, isPinned: pin?.tools !== undefined };
  const changes = pin ? compareWithPin(pin, measurement).changes.filter((change) => "tool" in change) : [];
  // Without a pin, what an index's report says of a change stands.
  if (pin || !findings.some(({ id }) => id === "tool_definitions_changed")) {
    const fresh = findingsOf(PIN_RULES, { ...facts, change: toolChangeOf(changes) }, ignored);
    findings = withFindings(findings, PIN_RULES, fresh);
  }
  if (!registry || "notChecked" in registry) return findings;
  const listed =
    "listings" in registry
      ? findingsOf(LISTING_RULES, registry.listings, ignored)
      : registry.findings.filter(({ id }) => !ignored(id, null));
  return withFindings(findings, LISTING_RULES, listed);
}

function failuresOf({ state, grading }: Verdict, findings: Finding[], { fails, minGrade }: Policy): string[] {
  if (state === "unreachable" || state === "not_probed") return [];
  const isBelow = minGrade && grading && GRADES.indexOf(grading.grade) > GRADES.indexOf(minGrade);
  return [
    ...FAILING_STATES.filter((failing) => failing === state),
    ...findings.filter(fails).map(({ id }) => id),
    ...(isBelow ? ["min-grade"] : []),
  ];
}

function whatWasNotChecked({ kind }: Subject, measurement: Measurement, context: CheckContext): string[] {
  const { list } = measurement.observation;
  const { registry, policy } = context;
  const whyNoRegistry = registry
    ? "notChecked" in registry && registry.notChecked
    : "give --index or --registry";
  return [
    kind === "list" && "the handshake, TLS and sign-in (a saved list)",
    kind === "report" && "the server as it is now (a saved report)",
    !list && "the tools (none could be read)",
    list?.complete === false && "the rest of the tool list",
    "what a tool does when called",
    list !== null && "poisoned text that our patterns do not know (no flag is no clearance)",
    kind === "url" && whyNoRegistry && `the registry and advisories (${whyNoRegistry})`,
    policy.minGrade !== null && !measurement.verdict.grading && "--min-grade (there is no grade)",
  ].filter((part) => part !== false);
}

function whatWasNotCompared(index: IndexComparison | undefined): string[] {
  return index?.toolsHash === null ? [`whether the index is shown the same tools (${index.summary})`] : [];
}

export function serverCardSummary(report: DiscoveryReport): ServerCardSummary {
  return { status: serverCardStatus(report), url: report.cardUrl, summary: report.summary };
}

/** The verdict on one subject, as `check --json` prints it. */
export function reportOn(subject: Subject, measurement: Measurement, context: CheckContext): CheckReport {
  const { observation } = measurement;
  // That it turned our credential down is no fault of the server.
  const verdict = wasRefused(measurement) ? { ...measurement.verdict, grading: null } : measurement.verdict;
  const { handshake, list } = observation;
  const index =
    subject.kind === "url" && context.indexed
      ? compareWithIndex(subject, measurement, context.indexed)
      : undefined;
  const findings = worstFindingsFirst([
    ...allFindings(measurement, context),
    ...(index ? findingsOf(INDEX_RULES, index, context.policy.ignored) : []),
    ...(context.configured ?? []),
  ]);
  const failedOn = failuresOf(verdict, findings, context.policy);
  // A rule that crashed decides nothing, so where it could have failed the check there is no pass.
  const undecided = findings.find(
    ({ rule }) => rule && RULES.some((one) => one.id === rule && context.policy.fails(one)),
  );
  const doubt = undecided?.message ?? whyUnseen(measurement, context.pin);
  const isList = subject.kind === "list";
  const size = list && listSize(list.tools);
  return {
    schemaVersion: 1,
    url: isList ? null : observation.url,
    state: isList ? null : verdict.state,
    status: failedOn.length > 0 ? "FAIL" : (!doubt && STATUSES[verdict.state]) || "UNKNOWN",
    reason: doubt ?? (isList ? "A saved tool list gets findings and no score." : verdict.reason),
    failedOn,
    score: verdict.grading?.score ?? null,
    grade: verdict.grading?.grade ?? null,
    signedIn: observation.signedIn === true,
    deductions: verdict.grading?.deductions ?? [],
    shortOfA: verdict.grading?.shortOfA ?? [],
    flags: raisedKinds(verdict.flags),
    capabilities: verdict.capabilities ?? null,
    toolCapabilities: verdict.toolCapabilities ?? null,
    toolsHash: verdict.tools && shortHash(verdict.tools.digest),
    metadataHash: verdict.metadata?.hash ?? null,
    toolCount: verdict.tools?.count ?? list?.tools.length ?? null,
    toolsBytes: size?.bytes ?? null,
    toolsTokensEstimate: size?.tokens ?? null,
    transport: handshake && !isList ? transportOf(handshake.dialect) : null,
    protocolVersion: handshake?.protocolVersion ?? null,
    checkedAt: isList ? null : observation.at,
    serverCard: measurement.serverCard ? serverCardSummary(measurement.serverCard) : null,
    index,
    findings,
    notChecked: [...whatWasNotChecked(subject, measurement, context), ...whatWasNotCompared(index)],
  };
}
