import { DAY } from "@mcp-trust/core";
import { expect, test } from "vitest";
import { answering, certificate, lastOf, live, play } from "./rounds.ts";

function issuedFor(lifetime, daysLeft) {
  const tls = certificate(daysLeft);
  return { ...tls, validFrom: new Date(Date.parse(tls.validTo) - lifetime * DAY).toISOString() };
}

const roundWith = (lifetime, daysLeft) => live([], { tls: issuedFor(lifetime, daysLeft) });
const gradeEvents = (observations) =>
  play(observations)
    .flatMap(({ events }) => events.filter(({ kind }) => kind === "grade"))
    .map(({ facts }) => `${facts.from} to ${facts.to}`);

test.each([
  ["of 64 days, renewed with a third left", 64, [40, 35, 29, 22, 64, 60], []],
  ["of 45 days, first seen shortly before its renewal", 45, [16, 13, 45, 44, 29, 28], []],
  ["of 90 days, renewed with exactly a quarter left", 90, [40, 25, 22.5, 22.5, 90, 89], []],
  ["of 90 days, renewed late", 90, [40, 25, 20, 19, 90, 89], ["A to B", "B to A"]],
  ["of a year, renewed late", 365, [40, 29, 28, 365, 364], ["A to B", "B to A"]],
])("the grade events of a certificate %s", (_, lifetime, days, expected) => {
  expect(gradeEvents(days.map((left) => roundWith(lifetime, left)))).toEqual(expected);
});

test("a six-day certificate hides no other move, and the event names the grades that were shown", () => {
  const [up, down] = [roundWith(6, 4), answering(404, { tls: issuedFor(6, 4) })];
  expect(gradeEvents([up, up, down, down])).toEqual(["B to F"]);
});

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
