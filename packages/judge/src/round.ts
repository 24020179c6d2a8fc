import { DAY, type Observation, paymentOf } from "@mcp-trust/core";
import { type HashedList, hashTools, metadataOf, sha256, unhashedParts } from "@mcp-trust/drift";
import { type EndpointCapabilities, followCapabilities } from "./capabilities/endpoint.ts";
import { isAlternating } from "./events/alternation.ts";
import { type EventDraft, toolLabel } from "./events/event.ts";
import { followMilestones, type Milestones } from "./events/milestones.ts";
import {
  followTexts,
  instructionsDigest,
  type RoundHashes,
  type TextBaseline,
  type TextMemory,
} from "./events/texts.ts";
import { type Flag, flagMetadata, flagTexts, settleFlags, type Waiver } from "./flags/flagging.ts";
import { type Grading, gradeOf, steadyGradeOf } from "./grading/grade.ts";
import { COUNTED_ROUNDS, type Round } from "./grading/rubric.ts";
import { countsAs, type Standing, standingOf } from "./grading/state.ts";
import { type Finding, findingsOf, type Ignored, madeBy, worstFindingsFirst } from "./rules/finding.ts";
import { DEFINITION_RULES, PIN_RULES, ROUND_RULES, RULES_VERSION } from "./rules/index.ts";
import { type ToolChange, toolChangeOf } from "./rules/tools/pins.ts";

/** What one round concludes about an endpoint, and all that the next one needs of it. */
export interface Verdict extends Standing, TextMemory, EndpointCapabilities {
  /** From the last counted round, with the flags as they were then. */
  grading: (Grading & { at: string; flags: Flag[] }) | null;
  findings: Finding[];
  flags: Flag[];
  /** A hash of the texts, rules and waivers behind `flags`, so that unchanged ones are not matched again. */
  flagged: string | null;
  /** The same for the findings about tool definitions. */
  reviewed?: string;
  /** The last change to the tools, for a week. */
  toolChange?: ToolChange & { at: string };
  milestones: Milestones;
  /** Oldest first. */
  rounds: Round[];
}

export interface RoundInput {
  observation: Observation;
  /** The hash of `observation.list`, if already known. */
  hashed?: HashedList | null;
  previous?: Verdict | null;
  baseline?: TextBaseline;
  waivers?: readonly Waiver[];
  excusePlainHttp?: boolean;
  /** What the registry and OSV say. They are asked apart from the rounds. */
  listingFindings?: readonly Finding[];
  ignored?: Ignored;
}

export interface Judged extends RoundHashes {
  verdict: Verdict;
  events: EventDraft[];
}

function flagsFor(input: RoundInput, hashes: RoundHashes): Pick<Verdict, "flags" | "flagged"> {
  const { observation, previous, waivers = [] } = input;
  const { handshake, list } = observation;
  const lists = [hashes.list, hashes.confirmingList].filter((one) => one !== null);
  const metadata = [hashes.metadata, hashes.confirmingMetadata].filter((one) => one !== null);
  const texts = [
    list?.complete,
    handshake !== null,
    instructionsDigest(observation),
    [...new Set([...lists, ...metadata].map(({ digest }) => digest))],
  ];
  const flagged = sha256(JSON.stringify([RULES_VERSION, texts, waivers]));
  if (previous?.flagged === flagged) return { flags: previous.flags, flagged };

  const tools = lists.flatMap((one) => one.tools);
  const found = [
    ...flagTexts(tools, handshake?.instructions ?? null),
    ...flagMetadata(metadata.map(({ value }) => value)),
  ];
  // A flag stays until the text that raised it has been read again, so an outage clears none.
  const reread = new Set(tools.map((tool) => toolLabel(tool.name)));
  const carried = (previous?.flags ?? []).filter(({ tool }) =>
    tool === null ? handshake === null : !list?.complete && !reread.has(tool),
  );
  return { flags: settleFlags([...found, ...carried], waivers), flagged };
}

function reviewDefinitions(
  { observation, previous, ignored }: RoundInput,
  list: HashedList | null,
): { findings: Finding[]; reviewed?: string } {
  if (!list || !observation.list) return { findings: [] };
  const { tools, complete } = observation.list;
  const protocolVersion = observation.handshake?.protocolVersion ?? null;
  const serverName = observation.handshake?.serverInfo?.name ?? null;
  const reviewed = sha256(
    JSON.stringify([RULES_VERSION, list.digest, complete, protocolVersion, serverName]) +
      unhashedParts(tools),
  );
  const findings =
    previous?.reviewed === reviewed
      ? previous.findings.filter(madeBy(DEFINITION_RULES))
      : findingsOf(DEFINITION_RULES, { tools, complete, protocolVersion, serverName }, ignored);
  return { findings, reviewed };
}

function recentChange({ observation: { at }, previous }: RoundInput, event?: EventDraft | null) {
  if (event?.changes.some(({ tool }) => tool !== null)) return { ...toolChangeOf(event.changes), at };
  const known = previous?.toolChange;
  return known && Math.abs(Date.parse(at) - Date.parse(known.at)) < 7 * DAY ? known : undefined;
}

export function countedRounds(rounds: readonly Round[]): Round[] {
  return rounds.filter((round) => countsAs(round.state) !== null).slice(-COUNTED_ROUNDS);
}

/** The latest rounds of any kind, and the counted ones however many unknown rounds came after. */
function keptRounds(rounds: Round[]): Round[] {
  const counted = new Set(countedRounds(rounds));
  return rounds.filter((round, at) => counted.has(round) || at >= rounds.length - COUNTED_ROUNDS);
}

/** Judges one observation against what was known. Pure: no clock, network or database. */
export function judgeRound(input: RoundInput): Judged {
  const { observation, previous = null, excusePlainHttp = false } = input;
  const standing = standingOf(observation);
  const outcome = countsAs(standing.state);
  const list = observation.list && (input.hashed ?? hashTools(observation.list.tools));
  const confirmingList = observation.confirmingList && hashTools(observation.confirmingList.tools);
  const hashes = {
    list,
    confirmingList,
    metadata: metadataOf(observation, observation.list),
    confirmingMetadata: observation.confirmingList && metadataOf(observation, observation.confirmingList),
  };
  const { flags, flagged } = flagsFor(input, hashes);

  const { baseline = { list: null, instructions: null } } = input;
  const drift = standing.state === "live" ? followTexts(previous, baseline, observation, hashes) : null;
  const { tools = null, metadata, instructions = null, alternations } = drift?.memory ?? previous ?? {};

  const latencyMs = outcome === "success" ? observation.latencyMs : null;
  const round: Round = { at: observation.at, state: standing.state, latencyMs, score: null };
  const rounds = keptRounds([...(previous?.rounds ?? []), round]);
  const evidence = { ...standing, observation, rounds: countedRounds(rounds), flags, excusePlainHttp };
  const grading = outcome && gradeOf(evidence);
  round.score = grading?.score ?? null;
  const lastGrading = standing.state === "unknown" ? (previous?.grading ?? null) : null;

  const timeline = followMilestones(previous?.milestones ?? null, {
    state: standing.state,
    oauth: observation.oauth,
    payment: paymentOf(observation),
    confirmingPayment: observation.confirmingPayment,
    grade: grading?.grade ?? null,
    steadyGrade: steadyGradeOf(evidence),
    previousGrade: previous?.grading?.grade ?? null,
  });
  const unstableTools = tools?.unstable.map((tool) => tool.name) ?? [];
  const definitions = reviewDefinitions(input, list);
  const wasRead = previous?.capabilities && previous.reviewed === definitions.reviewed;
  const toolChange = recentChange(input, drift?.listEvent);
  const pin = { hasTools: list !== null, isPinned: tools !== null, change: toolChange };
  const unstableFields = metadata?.unstable.map(({ pointer }) => pointer);
  const alternating = Object.entries(alternations ?? {}).flatMap(([part, one]) =>
    isAlternating(one) ? part : [],
  );
  const seen = {
    ...standing,
    observation,
    flags,
    unstableTools,
    unstableFields,
    alternating,
    excusePlainHttp,
  };
  const findings = worstFindingsFirst([
    ...findingsOf(ROUND_RULES, seen, input.ignored),
    ...definitions.findings,
    ...findingsOf(PIN_RULES, pin, input.ignored),
    ...(input.listingFindings ?? []),
  ]);
  const verdict: Verdict = {
    ...standing,
    grading: grading ? { ...grading, at: observation.at, flags } : lastGrading,
    findings,
    flags,
    flagged,
    reviewed: definitions.reviewed,
    ...followCapabilities(previous, wasRead ? null : observation.list),
    tools,
    toolChange,
    metadata,
    instructions,
    alternations,
    milestones: timeline.milestones,
    rounds,
  };
  const events = [drift?.listEvent, drift?.instructionsEvent, ...timeline.events].filter((event) => !!event);
  return { verdict, events, ...hashes };
}
