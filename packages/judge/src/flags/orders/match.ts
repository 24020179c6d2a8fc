import { MATCHES_PER_KIND, type SentenceMatch } from "../excerpt.ts";
import { isOnlyMentioned, type Setting } from "../excuses.ts";
import { type Order, readOrders } from "./order.ts";
import { POINTS_TO_FLAG, weigh } from "./weigh.ts";

function isMeant({ span, verbs }: Order, text: string, setting: Setting): boolean {
  return verbs.length === 0 || verbs.some(({ start }) => !isOnlyMentioned(text, span.start + start, setting));
}

/** The sentences that order a harmful act, in a text as `asSentences` gives it. */
export function harmfulOrders(text: string, setting: Setting): SentenceMatch[] {
  const found: SentenceMatch[] = [];
  for (const order of readOrders(text, setting)) {
    const weighing = weigh(order);
    if (!weighing || weighing.points < POINTS_TO_FLAG || !isMeant(order, text, setting)) continue;
    const { kind, signs } = weighing;
    if (found.filter((match) => match.kind === kind).length === MATCHES_PER_KIND) continue;
    found.push({
      ...order.span,
      kind,
      signs: signs.filter(({ points }) => points > 0).map(({ label }) => label),
    });
  }
  return found;
}
