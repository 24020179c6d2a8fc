import type { Json, Observation } from "@mcp-trust/core";
import { hashMetadata, hashTools, shortHash } from "@mcp-trust/drift";
import { baselineGrade } from "../events/grade.ts";
import { type Flag, flagMetadata, flagTexts, settleFlags, type Waiver } from "../flags/flagging.ts";
import { countedRounds, type Verdict } from "../round.ts";
import { findingsOf, withFindings } from "../rules/finding.ts";
import { instructionLikeToolText } from "../rules/tools/text.ts";
import { gradeOf, steadyGradeOf } from "./grade.ts";
import { standingOf } from "./state.ts";

export interface Measured {
  verdict: Verdict;
  observation: Observation;
  /** The observation behind the grade, when the latest round did not count. */
  gradedObservation: Observation | null;
  /** The last complete list, when the latest round read none. */
  lastTools: Json[] | null;
}

/** Only a sample of the matches is kept, so the texts are matched again to find those behind it. */
function reflag(
  kept: Flag[],
  seen: Observation,
  lastTools: Json[] | null,
  waivers: readonly Waiver[],
): Flag[] {
  const listed = [seen.list?.tools, seen.confirmingList?.tools, lastTools].flatMap((list) => list ?? []);
  const { tools } = hashTools(listed);
  const inMetadata = flagMetadata([hashMetadata(listed, seen.handshake?.declaredCapabilities ?? {}).value]);
  const reread = new Set([
    ...tools.map(({ digest }) => shortHash(digest)),
    ...inMetadata.map(({ toolHash }) => toolHash),
  ]);
  return settleFlags(
    [...flagTexts(tools, null), ...inMetadata, ...kept.filter(({ toolHash }) => !reread.has(toolHash))],
    waivers,
  );
}

/** The same measurements under other waivers, with no new round and no event. */
export function applyWaivers(measured: Measured, waivers: readonly Waiver[]): Verdict {
  const { verdict, observation, lastTools } = measured;
  const flags = reflag(verdict.flags, observation, lastTools, waivers);
  const rules = [instructionLikeToolText];
  const reflagged = {
    ...verdict,
    flags,
    flagged: null,
    findings: withFindings(verdict.findings, rules, findingsOf(rules, { flags, state: verdict.state })),
  };
  if (!verdict.grading) return reflagged;

  const graded = measured.gradedObservation ?? observation;
  const counted = measured.gradedObservation
    ? reflag(verdict.grading.flags, graded, lastTools, waivers)
    : flags;
  const rounds = countedRounds(verdict.rounds);
  const evidence = {
    ...standingOf(graded),
    observation: graded,
    rounds,
    flags: counted,
    excusePlainHttp: false,
  };
  const grading = gradeOf(evidence);
  return {
    ...reflagged,
    grading: { ...grading, at: verdict.grading.at, flags: counted },
    rounds: verdict.rounds.map((round) =>
      round === rounds.at(-1) ? { ...round, score: grading.score } : round,
    ),
    milestones: { ...verdict.milestones, grade: baselineGrade(grading.grade, steadyGradeOf(evidence)) },
  };
}
