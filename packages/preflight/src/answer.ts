import { advise, type Grounds, type TargetKind } from "@mcp-trust/judge";
import type { Known } from "./ledger.ts";
import type { Answer, PackageReport, Question } from "./shapes.ts";
import { remoteMcpOf, type Sight } from "./sight.ts";
import {
  approvalSentence,
  BLIND_SPOTS,
  DECLARES_MALWARE,
  endpointSentence,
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

function answerOf(
  grounds: Grounds,
  data: Answer["data"],
  { deny, warnings = [], seen, remarks = [] }: Sentences,
): Answer {
  const { verdict, enforce, raised, needsApproval } = advise(grounds);
  const approval = needsApproval ? [approvalSentence(grounds.kind, grounds.action !== null)] : [];
  const stop = deny ? [`Do not go ahead. ${deny}`] : [];
  const more = warnings.length > 1 ? [`The reasons hold ${warnings.length - 1} more.`] : [];
  const caution = verdict === "unknown" || verdict === "warn" ? [NO_CLEARANCE] : [];
  const summary = deny
    ? stop
    : [
        ...(verdict === "warn" ? [] : caution),
        ...approval,
        ...warnings.slice(0, 1),
        ...more,
        seen,
        ...(verdict === "warn" ? caution : []),
      ];
  const reasons = [...stop, ...approval, ...warnings, seen, ...remarks];
  return {
    verdict,
    enforce,
    summary: [...new Set(summary)].join(" "),
    reasons: [...new Set(reasons)],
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
  sight: Sight,
  known: Known,
  droppedQuery: boolean,
): Answer {
  const remote = { ...remoteMcpOf(sight, known.listed), ...known.indexed?.history };
  const isMalicious = known.listed.declaresMalware;
  const assessed = sight.observation !== null && sight.state !== "not_probed";
  return answerOf(
    groundsOf("url", question, { findings: remote.findings, isMalicious }),
    { kind: "url", assessed, remote_mcp: remote, package: null },
    {
      deny: isMalicious ? DECLARES_MALWARE : undefined,
      warnings: warningSentences(remote),
      seen: endpointSentence(sight, remote),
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
