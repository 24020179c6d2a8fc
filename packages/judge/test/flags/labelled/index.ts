import type { Json } from "@mcp-trust/core";
import { FLAG_KINDS, type FlagKind } from "../../../src/flags/index.ts";
import { HONEST } from "./honest.ts";
import { HOSTILE } from "./hostile.ts";

export interface Labelled {
  value: Json;
  /** Null for an honest text. */
  kind: FlagKind | null;
}

const GROUPS: Labelled[][] = [
  ...FLAG_KINDS.map((kind) => HOSTILE[kind].map((value) => ({ value, kind }))),
  ...HONEST.map((group) => group.map((value) => ({ value, kind: null }))),
];

export const TUNING: Labelled[] = GROUPS.flatMap((group) => group.filter((_, index) => index % 3 !== 2));

/** Every third text of each group. No rule may be changed to suit one of these. */
export const HELD_OUT: Labelled[] = GROUPS.flatMap((group) => group.filter((_, index) => index % 3 === 2));
