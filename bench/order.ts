// How soon a change is seen when the index is far behind, in a seeded simulation. ENDPOINTS sets its size.
import { DAY } from "@mcp-trust/core";
import { atMost } from "./lib/measure.ts";
import { type Assumptions, makeRegistry } from "./lib/order/registry.ts";
import type { Order } from "./lib/order/schedule.ts";
import { simulate } from "./lib/order/simulate.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 1_000_000);

const CASES: Record<string, Assumptions> = {
  "Changes recur: the two have 4% of the endpoints each, one of them on one host. Of the other changes, 80% fall on 10% of the endpoints":
    { eachOfTwo: 0.04, hasGateway: true, recurring: { changes: 0.8, endpoints: 0.1 } },
  "Changes do not recur: every endpoint is as likely to change, so the two have a third of them each, on hosts of their own":
    { eachOfTwo: 1 / 3, hasGateway: false, recurring: { changes: 0.1, endpoints: 0.1 } },
};

const ORDERS: { order: Order; label: string; days: number }[] = [
  { order: "turns", label: "without the order (operators take turns)", days: 30 },
  { order: "oldest", label: "plain oldest first", days: 16 },
  { order: "product", label: "with the order", days: 22 },
];

function inDays(ms: number): string {
  return `${(ms / DAY).toFixed(2)} d`;
}

console.log(`${ENDPOINTS.toLocaleString("en")} endpoints. 8% change on a given day, and two operators make two thirds of the changes.
Of the other endpoints, 40% are their operator's only one. The rest have operators of 2 to 2,000, half of those on one host.
A probe takes 3 s (72,000 in 6 h), 10 run at once, and a host's start 5 s apart. An operator may have 3 at once, but gets one while others wait.
None fails, and none is added. A change is seen by the next probe, even if another has followed it.`);

for (const [title, assumptions] of Object.entries(CASES)) {
  console.log(`\n${title}`);
  const registry = makeRegistry(ENDPOINTS, assumptions);
  for (const { order, label, days } of ORDERS) {
    const { delaysMs, horizonMs, meanWaitMs, longestWaitMs } = simulate(registry, order, days);
    const delay = (share: number): string => {
      const ms = delaysMs[Math.floor(share * delaysMs.length)] ?? 0;
      return ms > horizonMs ? `over ${inDays(horizonMs)}` : inDays(ms);
    };
    const longest = `${longestWaitMs >= days * DAY ? "over " : ""}${inDays(longestWaitMs)}`;
    console.log(
      `     ${label}: median delay ${delay(0.5)}, 90th percentile ${delay(0.9)}; mean wait ${inDays(meanWaitMs)}, longest ${longest}`,
    );
    if (order === "product") atMost("the longest wait over the mean", longestWaitMs / meanWaitMs, 4);
  }
}
