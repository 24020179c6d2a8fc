import { type HashedList, sha256, shortHash, TOOLS_RECIPE, toolsByName } from "@mcp-trust/drift";
import { toolChanges } from "../changes/index.ts";
import { differingNames, digestsByName, draftOf, type EventDraft, listFacts, toolLabel } from "./event.ts";

interface UnstableTool {
  name: string;
  /** The forms that it has been seen to alternate between. */
  variants: string[];
  calmRounds: number;
}

/** What is remembered of the last complete list. */
export interface ToolMemory {
  recipe: number;
  digest: string;
  count: number;
  /** The hashes before this one, newest first. */
  earlier: string[];
  unstable: UnstableTool[];
}

export interface ToolSighting {
  memory: ToolMemory | null;
  /** The list that `memory` names. It is needed only when the hash has changed. */
  baseline: HashedList | null;
  list: HashedList;
  confirming: HashedList | null;
}

const EARLIER_HASHES = 10;
const VARIANTS = 4;
const CALM_ROUNDS = 4;

/** A short hash of all that a list holds under a name, or of nothing. */
function variantsIn(list: HashedList): (name: string) => string {
  const digests = digestsByName(list);
  return (name) => sha256(digests.get(name) ?? "").slice(0, 12);
}

function eventFor(
  before: HashedList,
  after: HashedList,
  isNoise: (name: string) => boolean,
): EventDraft | null {
  const changes = toolChanges(before, after);
  const alarming = new Set(changes.filter(({ severity }) => severity === "review").map(({ tool }) => tool));
  const names = new Set(
    [...differingNames(before, after)].filter((name) => alarming.has(name) || !isNoise(name)),
  );
  if (names.size === 0) return null;
  const kept = changes.filter(({ tool }) => tool === null || names.has(tool));
  return draftOf("tools", kept, listFacts(before, after, names));
}

/** Compares complete lists only: after a timeout on page two, every later tool would look removed. */
export function followTools(sighting: ToolSighting): { memory: ToolMemory; event: EventDraft | null } {
  const { list, confirming } = sighting;
  // Under another recipe the old hash means nothing, so the list is a new baseline.
  const known = sighting.memory?.recipe === TOOLS_RECIPE ? sighting.memory : null;
  const latest = confirming ?? list;
  const baseline = (known && sighting.baseline) ?? list;
  const flickering =
    confirming && confirming.digest !== list.digest ? differingNames(list, confirming) : new Set<string>();
  const moved = baseline.digest === latest.digest ? new Set<string>() : differingNames(baseline, latest);
  const wasUnstable = new Map(known?.unstable.map((tool) => [tool.name, tool]));

  const unstable = new Map<string, UnstableTool>();
  for (const tool of wasUnstable.values()) {
    if (tool.calmRounds + 1 < CALM_ROUNDS)
      unstable.set(tool.name, { ...tool, calmRounds: tool.calmRounds + 1 });
  }
  let event: EventDraft | null = null;
  if (flickering.size + moved.size > 0) {
    const [inBaseline, inList, inLatest] = [variantsIn(baseline), variantsIn(list), variantsIn(latest)];
    const baselineNames = toolsByName(baseline);
    const latestNames = toolsByName(latest);
    const isNoise = (name: string): boolean => {
      const was = wasUnstable.get(toolLabel(name));
      // Names made up anew for each request would otherwise "begin" to be unstable every round.
      if (flickering.has(name))
        return was !== undefined || (wasUnstable.size > 0 && !baselineNames.has(name));
      return was?.variants.includes(inLatest(name)) ?? false;
    };
    const fromLatest = eventFor(baseline, latest, isNoise);
    // What only the first of the two lists showed still counts, or a server could take it back at once.
    const fromFirst = flickering.size > 0 ? eventFor(baseline, list, isNoise) : null;
    const firstIsWorse = fromFirst?.severity === "review" && fromLatest?.severity !== "review";
    event = firstIsWorse ? fromFirst : (fromLatest ?? fromFirst);

    for (const name of new Set([...flickering, ...moved])) {
      const label = toolLabel(name);
      const staysUnstable = flickering.has(name) || (isNoise(name) && latestNames.has(name));
      const seen = wasUnstable.get(label)?.variants ?? [];
      const variants = [...new Set([inLatest(name), inList(name), inBaseline(name), ...seen])];
      if (staysUnstable)
        unstable.set(label, { name: label, variants: variants.slice(0, VARIANTS), calmRounds: 0 });
      else unstable.delete(label);
    }
  }

  const earlier = known && known.digest !== latest.digest ? [shortHash(known.digest)] : [];
  if (event) {
    const reverted = known?.earlier.includes(String(event.facts.newHash)) ?? false;
    event.facts = { ...event.facts, unstable: flickering.size > 0, reverted };
    if (reverted) event.sentence = `Back to an earlier list: ${event.sentence}`;
  }
  const memory = {
    recipe: TOOLS_RECIPE,
    digest: latest.digest,
    count: latest.tools.length,
    earlier: [...new Set([...earlier, ...(known?.earlier ?? [])])].slice(0, EARLIER_HASHES),
    unstable: [...unstable.values()],
  };
  return { memory, event };
}
