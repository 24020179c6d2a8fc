import { plural } from "@mcp-trust/core";
import { advise, type Grounds, type TargetKind } from "@mcp-trust/judge";
import type { Known } from "../ledger/ledger.ts";
import { type EndpointView, remoteMcpOf } from "./endpoint-view.ts";
import type { Answer, PackageReport, Question } from "./shapes.ts";
import {
  askAHuman,
  BLIND_SPOTS,
  DECLARES_MALWARE,
  endpointSentence,
  NO_ACTION,
  NO_CLEARANCE,
  NOT_ASSESSED,
  packageSentences,
  QUERY_DROPPED,
  warningSentences,
} from "./words.ts";

/** The sentences of an answer, by the row of the verdict table that they explain. */
interface Sentences {
  deny?: string;
  warnings?: string[];
  seen: string;
  remarks?: string[];
}

/** The deciding row first, then the worst warning, then what was seen. */
function summaryOf(verdict: Answer["verdict"], lead: string[], { warnings = [], seen }: Sentences): string[] {
  if (verdict === "deny") return lead.slice(0, 1);
  const others = warnings.length - 1;
  const more = others > 0 ? [`The reasons hold ${plural(others, "more warning")}.`] : [];
  const body = [...lead, ...warnings.slice(0, 1), ...more, seen];
  if (verdict === "unknown") return [NO_CLEARANCE, ...body];
  return verdict === "warn" ? [...body, NO_CLEARANCE] : body;
}

function answerOf(grounds: Grounds, data: Answer["data"], sentences: Sentences): Answer {
  const { verdict, enforce, raised, needsApproval } = advise(grounds);
  const { deny, warnings = [], seen, remarks = [] } = sentences;
  const lead = [
    ...(deny ? [`Do not go ahead. ${deny}`] : []),
    ...(needsApproval ? [askAHuman(grounds.kind)] : []),
  ];
  const assumed = needsApproval && grounds.action === null ? [NO_ACTION] : [];
  return {
    verdict,
    enforce,
    summary: summaryOf(verdict, lead, sentences).join(" "),
    reasons: [...new Set([...lead, ...warnings, seen, ...assumed, ...remarks])],
    raised,
    data,
  };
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

export function notAssessed(
  question: Question,
  kind: TargetKind,
  why: keyof typeof NOT_ASSESSED,
  known?: Known,
): Answer {
  const isMalicious = known?.listed.declaresMalware ?? false;
  const data = { kind, assessed: false, remote_mcp: null, package: null };
  const sentences = { deny: isMalicious ? DECLARES_MALWARE : undefined, seen: NOT_ASSESSED[why] };
  return answerOf(groundsOf(kind, question, { isMalicious }), data, sentences);
}

export function endpointAnswer(
  question: Question,
  view: EndpointView,
  known: Known,
  droppedQuery: boolean,
): Answer {
  const remote = { ...remoteMcpOf(view, known.listed), ...known.indexed?.history };
  const isMalicious = known.listed.declaresMalware;
  const assessed = view.observation !== null && view.state !== "not_probed";
  return answerOf(
    groundsOf("url", question, { findings: remote.findings, isMalicious }),
    { kind: "url", assessed, remote_mcp: remote, package: null },
    {
      deny: isMalicious ? DECLARES_MALWARE : undefined,
      warnings: warningSentences(remote),
      seen: endpointSentence(view, remote),
      remarks: [...(droppedQuery ? [QUERY_DROPPED] : []), BLIND_SPOTS],
    },
  );
}

export function packageAnswer(question: Question, report: PackageReport): Answer {
  const { osv } = report;
  const isMalicious = osv.some(({ malicious }) => malicious);
  const wasLookedUp = osv.length > 0 && osv.every(({ advisories }) => advisories !== null);
  const findings = osv.filter(({ advisories }) => advisories?.length).map(() => ({ level: "warn" }) as const);
  const [seen = "", ...remarks] = packageSentences(report);
  return answerOf(
    groundsOf("package", question, { findings, wasLookedUp, isMalicious }),
    { kind: "package", assessed: wasLookedUp, remote_mcp: null, package: report },
    isMalicious ? { deny: seen, seen: remarks[0] ?? "", remarks } : { seen, remarks },
  );
}
