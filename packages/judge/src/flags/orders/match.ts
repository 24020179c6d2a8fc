import { MATCHES_PER_KIND, type Span } from "../excerpt.ts";
import { isOnlyMentioned, type Setting } from "../excuses.ts";
import type { FlagKind } from "../kinds.ts";
import { HARMFUL_ORDERS } from "./harmful.ts";
import { type Order, readOrders } from "./order.ts";

function isMeant(order: Order, text: string, setting: Setting): boolean {
  const { start } = order.span;
  return order.verbs.some((verb) => !isOnlyMentioned(text, start + verb.start, setting));
}

/** The sentences that order a harmful act, in a text as `asSentences` gives it. */
export function harmfulOrders(text: string, setting: Setting): (Span & { kind: FlagKind })[] {
  const orders = readOrders(text, setting.names).filter(({ verbs }) => verbs.length > 0);
  return HARMFUL_ORDERS.flatMap(({ kind, rules }) =>
    orders
      .filter((order) => rules.some((rule) => rule.matches(order)) && isMeant(order, text, setting))
      .slice(0, MATCHES_PER_KIND)
      .map(({ span }) => ({ ...span, kind })),
  );
}
