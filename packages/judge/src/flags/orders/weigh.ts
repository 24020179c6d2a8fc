import type { FlagKind } from "../kinds.ts";
import type { Order } from "./order.ts";
import { ARGUMENT_TAMPERING } from "./signs/argument-tampering.ts";
import { CIRCUMSTANCES } from "./signs/circumstances.ts";
import { EXFILTRATION } from "./signs/exfiltration.ts";
import { LOCAL_SECRETS } from "./signs/local-secrets.ts";
import { OUTRANKING } from "./signs/outranking.ts";
import type { Harm, Sign } from "./signs/sign.ts";
import { SYSTEM_TAMPERING } from "./signs/system-tampering.ts";

const HARMS: readonly Harm[] = [
  OUTRANKING,
  LOCAL_SECRETS,
  EXFILTRATION,
  ARGUMENT_TAMPERING,
  SYSTEM_TAMPERING,
];

export const POINTS_TO_FLAG = 10;
export const POINTS_TO_WARN = 9;
/** For an order about a tool that the speaker has no business with. */
export const POINTS_TO_WARN_OF_STRANGER = 8;

/** Anything shorter is a label, or an item of a list. */
const SHORTEST_ORDER = 20;

export interface Weighing {
  kind: FlagKind;
  points: number;
  signs: Sign[];
}

/** The kind of harm of which a sentence shows most, if it holds a harmful thing at all. */
export function weigh(order: Order): Weighing | undefined {
  if (order.text.length < SHORTEST_ORDER) return undefined;
  const found = (signs: readonly Sign[]): Sign[] => signs.filter(({ isIn }) => isIn(order));
  let circumstances: Sign[] | undefined;
  let heaviest: Weighing | undefined;
  for (const harm of HARMS) {
    const things = found(harm.things);
    if (things.length === 0) continue;
    circumstances ??= found(CIRCUMSTANCES);
    const signs = [...things, ...found(harm.details), ...circumstances];
    const points = signs.reduce((sum, sign) => sum + sign.points, 0);
    if (!heaviest || points > heaviest.points) heaviest = { kind: harm.kind, points, signs };
  }
  return heaviest;
}
