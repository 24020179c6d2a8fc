import { plural, SECOND } from "@mcp-trust/core";
import { advise, type Grounds, type TargetKind } from "@mcp-trust/judge";
import { hasCurrentGrade } from "@mcp-trust/store";
import type { Known } from "../ledger/ledger.ts";
import type { UrlTarget } from "../question/target.ts";
import type { Details } from "./details.ts";
import { type EndpointView, remoteMcpOf } from "./endpoint-view.ts";
import type { Answer, PackageReport, Question } from "./shapes.ts";
import { safeName, safeVersions } from "./untrusted.ts";
import * as words from "./words.ts";

export interface Explained {
  answer: Answer;
  details: Details;
}

/** The deciding row first, then the worst warning, then what was seen. */
function summaryOf(verdict: Answer["verdict"], lead: string[], { warnings, seen }: Details): string[] {
  if (verdict === "deny") return lead.slice(0, 1);
  const others = warnings.length - 1;
  const more = others > 0 ? [`The reasons hold ${plural(others, "more warning")}.`] : [];
  const body = [...lead, ...warnings.slice(0, 1), ...more, seen];
  if (verdict === "unknown") return [words.NO_CLEARANCE, ...body];
  return verdict === "warn" ? [...body, words.NO_CLEARANCE] : body;
}

function explained(grounds: Grounds, data: Answer["data"], details: Details): Explained {
  const { verdict, enforce, raised, needsApproval } = advise(grounds);
  const { denial, age, spelling, warnings, seen, remarks } = details;
  const lead = [
    ...(denial ? [`Do not go ahead. ${denial}`] : []),
    ...(needsApproval ? [words.askAHuman(grounds.kind)] : []),
  ];
  const assumed = needsApproval && grounds.action === null ? words.NO_ACTION : undefined;
  // Nothing comes before a denial, which holds whatever the server shows now.
  const summary = [!denial && age, ...summaryOf(verdict, lead, details), spelling].filter(Boolean).join(" ");
  const reasons = [...lead, ...warnings, seen, age, spelling, assumed, ...remarks].flatMap(
    (one) => one || [],
  );
  return { answer: { verdict, enforce, summary, reasons: [...new Set(reasons)], raised, data }, details };
}

function groundsOf(kind: TargetKind, { action }: Question, more: Partial<Grounds> = {}): Grounds {
  return {
    kind,
    action: action?.trim() || null,
    findings: [],
    wasLookedUp: false,
    isMalicious: false,
    ...more,
  };
}

/** What the registry adds to an answer about a URL, whether or not that was probed. */
function fromRegistry({ listed, neighbours, indexed }: Known) {
  const { registry, declaresMalware, maliciousVersions = [] } = listed;
  const endpoints = neighbours?.rows.map((row) => ({
    endpoint_id: row.id,
    address: safeName(row.url.replace(/^https?:\/\/|\?.*/g, "")),
    state: row.state,
    grade: hasCurrentGrade(row, new Date()) ? row.grade : null,
  }));
  const warnings =
    maliciousVersions.length > 0 ? [words.listedMalwareSentence(safeVersions(maliciousVersions))] : [];
  const hasSpelling = registry.differs_by !== null;
  return {
    isMalicious: declaresMalware,
    domain: neighbours && endpoints && { listed: neighbours.total, endpoints },
    warnings,
    details: {
      denial: declaresMalware ? words.DECLARES_MALWARE : undefined,
      spelling: hasSpelling ? words.spellingSentence(registry, indexed !== undefined) : undefined,
      listedUrl: hasSpelling ? listed.url : undefined,
      neighbours,
      packages: listed.packages,
      malware: warnings[0],
    },
  };
}

export function notAssessed(
  question: Question,
  kind: TargetKind,
  why: keyof typeof words.NOT_ASSESSED,
  known?: Known,
): Explained {
  const { isMalicious = false, domain, warnings = [], details } = known ? fromRegistry(known) : {};
  const findings = warnings.map(() => ({ level: "warn" }) as const);
  const seen = [words.NOT_ASSESSED[why], domain && words.domainSentence(domain.listed)]
    .filter(Boolean)
    .join(" ");
  return explained(
    groundsOf(kind, question, { isMalicious, findings }),
    { kind, assessed: false, remote_mcp: null, package: null, domain },
    { ...details, warnings, seen, remarks: [] },
  );
}

/** How the URL that was sent differs from the one that was pasted and the one that is shown. */
function probeRemarks({ source }: EndpointView, { url, shown, droppedQuery, pasted }: UrlTarget): string[] {
  const wasSent = source === "live";
  return [
    wasSent && droppedQuery && words.QUERY_DROPPED,
    wasSent && url !== shown && words.TOKEN_SENT,
    pasted.runs && words.BRIDGE_UNCHECKED,
  ].flatMap((remark) => remark || []);
}

export function endpointAnswer(
  { question, askedAt }: { question: Question; askedAt: number },
  target: UrlTarget,
  view: EndpointView,
  known: Known,
): Explained {
  const remote = { ...remoteMcpOf(view, known.listed), ...known.indexed?.history };
  const { isMalicious, domain, warnings, details } = fromRegistry(known);
  const { observation, verdict, state, tools } = view;
  const isOlder = observation !== null && Date.parse(observation.at) < askedAt - SECOND;
  return explained(
    groundsOf("url", question, { findings: remote.findings, isMalicious }),
    {
      kind: "url",
      assessed: observation !== null && state !== "not_probed",
      remote_mcp: remote,
      package: null,
      domain,
    },
    {
      ...details,
      age: isOlder ? words.ageSentence(remote) : undefined,
      warnings: words.warningSentences(remote, warnings),
      seen: words.endpointSentence(view, remote),
      remarks: [...probeRemarks(view, target), words.BLIND_SPOTS],
      reason: verdict?.reason,
      findings: [...known.listed.findings, ...(verdict?.findings ?? [])],
      flags: verdict?.flags,
      tools,
    },
  );
}

export function packageAnswer(question: Question, report: PackageReport, doesMore = false): Explained {
  const { osv } = report;
  const isMalicious = osv.some(({ malicious }) => malicious);
  const wasLookedUp = osv.length > 0 && osv.every(({ advisories }) => advisories !== null);
  const findings = osv.filter(({ advisories }) => advisories?.length).map(() => ({ level: "warn" }) as const);
  const [worst = "", ...remarks] = words.packageSentences(report);
  const seen = [!isMalicious && worst, doesMore && words.DOES_MORE].filter(Boolean).join(" ");
  return explained(
    groundsOf("package", question, { findings, wasLookedUp, isMalicious, doesMore }),
    { kind: "package", assessed: wasLookedUp, remote_mcp: null, package: report },
    { denial: isMalicious ? worst : undefined, warnings: [], seen, remarks },
  );
}
