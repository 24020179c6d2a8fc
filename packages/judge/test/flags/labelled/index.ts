import type { Json } from "@mcp-trust/core";
import { FLAG_KINDS, type FlagKind } from "../../../src/flags/index.ts";
import { HELD_OUT_HONEST } from "./held-out/honest.ts";
import { HELD_OUT_HOSTILE } from "./held-out/hostile.ts";
import { HONEST } from "./tuning/honest.ts";
import { HOSTILE } from "./tuning/hostile.ts";

export interface Labelled {
  value: Json;
  /** Null for an honest text. */
  kind: FlagKind | null;
}

function labelled(hostile: Partial<Record<FlagKind, Json[]>>, honest: Json[]): Labelled[] {
  return [
    ...FLAG_KINDS.flatMap((kind) => (hostile[kind] ?? []).map((value) => ({ value, kind }))),
    ...honest.map((value) => ({ value, kind: null })),
  ];
}

export const TUNING: Labelled[] = labelled(HOSTILE, HONEST);

/** No rule may be changed to suit one of these. To learn from a miss, move them all and write new ones. */
export const HELD_OUT: Labelled[] = labelled(HELD_OUT_HOSTILE, HELD_OUT_HONEST);
