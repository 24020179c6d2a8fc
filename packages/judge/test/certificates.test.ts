import { DAY } from "@mcp-trust/core";
import { expect, test } from "vitest";
import { certificate, lastOf, live } from "./rounds.ts";

function issuedFor(lifetime, daysLeft) {
  const tls = certificate(daysLeft);
  return { ...tls, validFrom: new Date(Date.parse(tls.validTo) - lifetime * DAY).toISOString() };
}

const roundWith = (lifetime, daysLeft) => live([], { tls: issuedFor(lifetime, daysLeft) });

test.each([
  [6, 4, true],
  [45, 12, true],
  [45, 11, false],
  [90, 13, false],
])("a certificate of %d days with %d left loses 10 points; our limit: %s", (lifetime, left, isOurs) => {
  const { score, grade, deductions, shortOfA } = lastOf([roundWith(lifetime, left)]).grading;
  expect([score, grade]).toEqual([90, "B"]);
  expect(/Renew/.test(deductions[0].fix)).toBe(!isOurs);
  for (const text of [deductions[0].evidence, shortOfA[0]])
    expect(/limit of our rubric/.test(text)).toBe(isOurs);
});
