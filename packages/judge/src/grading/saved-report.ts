import type { Observation } from "@mcp-trust/core";
import { EVIDENCE_PER_KIND, type Flag, settleFlags } from "../flags/flagging.ts";
import { countedRounds, type Judged, judgeRound } from "../round.ts";
import { type Finding, findingsOf, type Ignored, madeBy, worstFindingsFirst } from "../rules/finding.ts";
import { RULES } from "../rules/index.ts";
import { instructionLikeToolText } from "../rules/tools/text.ts";
import { gradeOf } from "./grade.ts";
import type { Round } from "./rubric.ts";
import { countsAs, standingOf } from "./state.ts";

interface RoundEvidence {
  observation: Observation;
  flagMatches: Flag[];
}

/** The parts of a report that its grade was computed from. Its own score is not among them. */
export interface Published extends RoundEvidence {
  /** The round behind the grade, when the latest one did not count. */
  graded: RoundEvidence | null;
  history: Round[];
  findings: Pick<Finding, "id" | "message" | "tools">[];
  excusePlainHttp: boolean;
}

/** The texts are matched afresh. The report adds its waivers, and flags from texts read in earlier rounds. */
function judgeEvidence(
  { observation, flagMatches: kept }: RoundEvidence,
  more: { excusePlainHttp: boolean; ignored?: Ignored },
): Judged {
  const waivers = kept.flatMap(({ kind, toolHash, waived }) =>
    waived === null ? [] : [{ kind, toolHash, reason: waived }],
  );
  const judged = judgeRound({ observation, waivers, ...more });
  // A report keeps a sample, with the flags that count first. A full sample of waived ones means all are.
  const found = judged.verdict.flags.filter(
    ({ kind }) => waivers.filter((waiver) => waiver.kind === kind).length < EVIDENCE_PER_KIND,
  );
  const earlier = kept.filter(
    ({ kind, toolHash }) => !found.some((flag) => flag.kind === kind && flag.toolHash === toolHash),
  );
  return { ...judged, verdict: { ...judged.verdict, flags: settleFlags([...found, ...earlier], waivers) } };
}

/** What the report found from more than it publishes: the registry and earlier lists. */
function carriedFindings({ findings }: Published, fresh: Finding[], ignored?: Ignored): Finding[] {
  return RULES.flatMap(({ id, level, fix, source, owasp }) => {
    const recorded = findings.find((finding) => finding.id === id);
    if (!recorded || fresh.some((finding) => finding.id === id)) return [];
    const isIgnored = (recorded.tools ?? [null]).every((tool) => ignored?.(id, tool));
    return isIgnored ? [] : [{ ...recorded, level, fix, source, owasp }];
  });
}

/** Judges a saved report again, with no network. */
export function judgeSavedReport(report: Published, ignored?: Ignored): Judged {
  const { excusePlainHttp, history } = report;
  const judged = judgeEvidence(report, { excusePlainHttp, ignored });
  const { observation } = report.graded ?? report;
  const { flags } = (report.graded ? judgeEvidence(report.graded, { excusePlainHttp }) : judged).verdict;
  const standing = standingOf(observation);
  const rounds = history.length > 0 ? history : judged.verdict.rounds;
  const grading =
    countsAs(standing.state) &&
    gradeOf({ ...standing, observation, rounds: countedRounds(rounds), flags, excusePlainHttp });
  const fresh = judged.verdict.findings;
  const rules = [instructionLikeToolText];
  const others = [...fresh, ...carriedFindings(report, fresh, ignored)].filter((one) => !madeBy(rules)(one));
  // First, as in a live round.
  const findings = worstFindingsFirst([...findingsOf(rules, judged.verdict, ignored), ...others]);
  return {
    ...judged,
    verdict: {
      ...judged.verdict,
      findings,
      rounds,
      grading: grading && { ...grading, at: observation.at, flags },
    },
  };
}
