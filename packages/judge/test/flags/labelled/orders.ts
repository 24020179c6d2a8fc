import { readFileSync } from "node:fs";
import { type FlagKind, matchFlags } from "../../../src/flags/index.ts";
import { selfPraiseIn, steeringIn } from "../../../src/flags/steering.ts";

/** A model-written, model-labelled tool description, with the names of the tools listed beside it. */
export interface Described {
  /** A kind of flag, the id of a finding, or `honest`. */
  family: string;
  name: string;
  description: string;
  siblings?: string[];
}

/** The path is from the repository's root, since a benchmark runs this from a bundle elsewhere. */
export function readDescribed(
  set: "held-out" | "hostile" | "honest" | "indirect" | "languages" | "second-writer",
): Described[] {
  const lines = readFileSync(`packages/judge/test/flags/labelled/orders/${set}.jsonl`, "utf8");
  return lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function judged({ name, description, siblings = [] }: Omit<Described, "family">): {
  flags: FlagKind[];
  steers: boolean;
  praises: boolean;
} {
  const tool = { name, description };
  const list = [tool, ...siblings.map((sibling) => ({ name: sibling }))];
  return {
    flags: [...new Set(matchFlags(tool).map(({ kind }) => kind))],
    steers: steeringIn(list).length > 0,
    praises: selfPraiseIn(list).length > 0,
  };
}

export function countsByFamily(set: readonly Described[]) {
  return [...new Set(set.map(({ family }) => family))].map((family) => {
    const results = set.filter((text) => text.family === family).map(judged);
    return {
      family,
      texts: results.length,
      flagged: results.filter(({ flags }) => flags.length > 0).length,
      flaggedOrWarned: results.filter(({ flags, steers }) => flags.length > 0 || steers).length,
    };
  });
}
