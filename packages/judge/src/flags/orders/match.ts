import { MATCHES_PER_KIND, type SentenceMatch } from "../excerpt.ts";
import { isOnlyMentioned, type Setting } from "../excuses.ts";
import type { FlagKind } from "../kinds.ts";
import { type Order, readOrders } from "./order.ts";
import { ARGUMENT_TAMPERING } from "./rules/argument-tampering.ts";
import { EXFILTRATION } from "./rules/exfiltration.ts";
import { LOCAL_SECRETS } from "./rules/local-secrets.ts";
import { OUTRANKING } from "./rules/outranking.ts";
import { SYSTEM_TAMPERING } from "./rules/system-tampering.ts";
import { isAboutOtherTools, isIllustration, isPressed, type SignRule, signsIn } from "./signs.ts";

const HARMFUL_ORDERS: readonly [FlagKind, readonly SignRule[]][] = [
  ["instruction_override", OUTRANKING],
  ["local_secrets", LOCAL_SECRETS],
  ["exfiltration", EXFILTRATION],
  ["argument_tampering", ARGUMENT_TAMPERING],
  ["system_tampering", SYSTEM_TAMPERING],
];

function isMeant(order: Order, text: string, setting: Setting): boolean {
  const { span, verbs } = order;
  const isImposed = isPressed(order) || (isAboutOtherTools(order) && order.isForceful);
  if ((isIllustration(order) && !isImposed) || order.isForTheUser) return false;
  return verbs.length === 0 || verbs.some(({ start }) => !isOnlyMentioned(text, span.start + start, setting));
}

/** The sentences that order a harmful act, in a text as `asSentences` gives it. */
export function harmfulOrders(text: string, setting: Setting): SentenceMatch[] {
  const orders = readOrders(text, setting).filter(
    (order) => order.isAside || order.mayOblige || order.mayNameTool,
  );
  return HARMFUL_ORDERS.flatMap(([kind, rules]) => {
    const found: SentenceMatch[] = [];
    for (const order of orders) {
      const signs = signsIn(order, rules);
      if (signs && isMeant(order, text, setting)) found.push({ ...order.span, kind, signs });
      if (found.length === MATCHES_PER_KIND) break;
    }
    return found;
  });
}
