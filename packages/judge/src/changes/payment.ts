import { type PaymentOption, type PaymentTerms, VARYING_PAYEE } from "@mcp-trust/core";
import { pairUp } from "@mcp-trust/drift";
import { type Change, changeAt } from "./change.ts";
import { quote } from "./phrases.ts";
import { type Severity, worstFirst } from "./severity.ts";

const FIELDS: [keyof PaymentOption, Severity][] = [
  ["payTo", "review"],
  ["amount", "review"],
  // An amount means nothing apart from what it is an amount of.
  ["asset", "review"],
  ["network", "review"],
  ["scheme", "review"],
  ["maxTimeoutSeconds", "wording"],
];

function fieldChanges([before, after]: [PaymentOption, PaymentOption]): Change[] {
  return FIELDS.filter(([field]) => before[field] !== after[field]).map(([field, severity]) => {
    const site = { pointer: `/accepts/${field}`, before: before[field], after: after[field] };
    const moved =
      site.after === VARYING_PAYEE
        ? `now differs from one request to the next (was ${quote(site.before)})`
        : `changed from ${quote(site.before)} to ${quote(site.after)}`;
    return changeAt(site, "payment_changed", severity, `the ${field} on ${quote(after.network)} ${moved}`);
  });
}

function describe({ amount, asset, network, payTo }: PaymentOption): string {
  return `${quote(amount)} of ${quote(asset)} on ${quote(network)} to ${quote(payTo)}`;
}

/** Empty exactly when two x402 challenges ask for the same. */
export function paymentChanges(before: PaymentTerms, after: PaymentTerms): Change[] {
  const differing = pairUp(before.accepts, after.accepts, (option) => JSON.stringify(option));
  const { pairs, removed, added } = pairUp(
    differing.removed,
    differing.added,
    ({ scheme, network, asset }) => JSON.stringify([scheme, network, asset]),
    () => "",
  );
  const priceOf = ({ payTo, amount }: PaymentOption): string => JSON.stringify([payTo, amount]);
  const knownPrices = new Set(before.accepts.map(priceOf));
  const changes = [
    ...pairs.flatMap(fieldChanges),
    ...added.map((option) => {
      const site = { pointer: "/accepts", after: option };
      const severity = knownPrices.has(priceOf(option)) ? "additive" : "review";
      return changeAt(site, "payment_changed", severity, `a new way to pay: ${describe(option)}`);
    }),
    ...removed.map((option) => {
      const site = { pointer: "/accepts", before: option };
      return changeAt(site, "payment_changed", "breaking", `it no longer takes ${describe(option)}`);
    }),
  ];
  if (before.version !== after.version) {
    const site = { pointer: "/version", before: before.version, after: after.version };
    const sentence = `the x402 version changed from ${quote(site.before)} to ${quote(site.after)}`;
    changes.push(changeAt(site, "payment_changed", "breaking", sentence));
  }
  return worstFirst(changes);
}
