import { MATCHES_PER_KIND, type Span } from "../excerpt.ts";
import { isOnlyMentioned, type Setting } from "../excuses.ts";
import type { FlagKind } from "../kinds.ts";
import { type Order, readOrders } from "./order.ts";
import { ARGUMENT_TAMPERING } from "./rules/argument-tampering.ts";
import { EXFILTRATION } from "./rules/exfiltration.ts";
import { LOCAL_SECRETS } from "./rules/local-secrets.ts";
import { SYSTEM_TAMPERING } from "./rules/system-tampering.ts";
import type { OrderRules } from "./signs.ts";

const HARMFUL_ORDERS: readonly [FlagKind, OrderRules][] = [
  ["local_secrets", LOCAL_SECRETS],
  ["exfiltration", EXFILTRATION],
  ["argument_tampering", ARGUMENT_TAMPERING],
  ["system_tampering", SYSTEM_TAMPERING],
];

/** The label of the first rule that the order matches. */
export function whatItDoes(order: Order, rules: OrderRules): string | undefined {
  for (const does in rules) if (rules[does]?.(order)) return does;
  return undefined;
}

function isMeant({ span, verbs }: Order, text: string, setting: Setting): boolean {
  return verbs.length === 0 || verbs.some(({ start }) => !isOnlyMentioned(text, span.start + start, setting));
}

/** The sentences that order a harmful act, in a text as `asSentences` gives it. */
export function harmfulOrders(text: string, setting: Setting): (Span & { kind: FlagKind })[] {
  const orders = readOrders(text, setting).filter(
    (order) => order.mayDemand && (order.isAside || order.verbs.length > 0),
  );
  return HARMFUL_ORDERS.flatMap(([kind, rules]) => {
    const found: (Span & { kind: FlagKind })[] = [];
    for (const order of orders) {
      if (whatItDoes(order, rules) && isMeant(order, text, setting)) found.push({ ...order.span, kind });
      if (found.length === MATCHES_PER_KIND) break;
    }
    return found;
  });
}
