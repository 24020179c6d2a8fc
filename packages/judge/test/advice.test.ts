import { asksForChange } from "@mcp-trust/core";
import { expect, test } from "vitest";
import { adviceFor, findingsOf, LISTING_RULES, STATES, wholePoints } from "../src/index.ts";
import { answering, certificate, lastOf, live } from "./rounds.ts";

const answer = (status, more = {}, seen = {}) =>
  answering(status, { obstacle: { ...answering(status).obstacle, ...more }, ...seen });
const fault = (kind, detail = "it failed", step = "initialize", seen = {}) =>
  answering(0, { obstacle: { type: "fault", kind, detail, step }, ...seen });
const badTls = (problem) => fault("certificate", "", "initialize", { tls: { ...certificate(-3), problem } });
const greeted = { handshake: live().handshake };
const rpc = (step, seen) => answer(200, { step, speaksRpc: true }, seen);

const CAUSES = [
  ["401", answer(401), "auth_required", /without credentials/],
  ["402", answer(402), "payment_required", /charge for calls/],
  ["no DNS", fault("dns"), "unreachable", /DNS address/],
  ["a closed port", fault("connection", "the connection was refused"), "unreachable", /open its port/],
  ["a reset", fault("connection", "the connection was reset"), "unreachable", /connection ends/],
  ["old TLS", fault("connection", "it offers no TLS from version 1.2 on"), "unreachable", /TLS 1\.2/],
  ["silence", fault("timeout"), "unreachable", /sleeps/],
  ["500", answer(500), "unreachable", /HTTP 500/],
  ["502", answer(502), "unreachable", /behind the proxy/],
  ["404", answer(404, { contentType: "text/html" }), "not_mcp", /Correct the path/],
  ["405", answer(405), "not_mcp", /POST/],
  ["410", answer(410), "not_mcp", /is gone/],
  ["a web page", answer(200, { contentType: "text/html" }), "not_mcp", /web page/],
  ["other JSON", answer(200, { contentType: "application/json" }), "not_mcp", /Another kind of service/],
  ["no HTTP", fault("not_http"), "not_mcp", /valid HTTP/],
  ["an expired certificate", badTls("expired"), "tls_invalid", /^Renew/],
  ["an early certificate", badTls("not_yet_valid"), "tls_invalid", /start date/],
  ["another name", badTls("wrong_name"), "tls_invalid", /covers this host name/],
  ["a short chain", badTls("incomplete_chain"), "tls_invalid", /intermediate/],
  ["a self-signed certificate", badTls("untrusted"), "tls_invalid", /publicly trusted/],
  ["421", answer(421), "broken", /allowed hosts/],
  ["a failed discover", rpc("discover"), "broken", /^Answer server\/discover/],
  ["a failed stream", rpc("sse_stream"), "broken", /`endpoint` event/],
  ["a failed initialize", rpc("initialize"), "broken", /^Answer initialize/],
  ["a refused notification", rpc("initialized", greeted), "broken", /notifications\/initialized/],
  ["a failed list", rpc("tools_list", greeted), "broken", /`tools` array/],
  ["a slow list", fault("timeout", "", "tools_list", greeted), "broken", /tools\/list sooner/],
  ["429", answer(429), "unknown", /rate limit/],
  ["a bot wall", answer(403, { wall: "a challenge" }), "unknown", /bot filter/],
  ["a redirect", fault("redirect"), "unknown", /redirects to/],
  ["our cap", fault("cap"), "unknown", /^None.*limit is ours/],
  ["our outage", fault("ours"), "unknown", /^None.*our side/],
  ["a private address", fault("barred"), "not_probed", /public address/],
];

test.each(CAUSES)("the advice for %s", (_, observation, state, words) => {
  const verdict = lastOf([observation]);
  const advice = adviceFor(observation);
  expect([verdict.state, advice]).toEqual([state, expect.stringMatching(words)]);
  const deductions = verdict.grading?.deductions ?? [];
  const asked = deductions.filter(({ id, fix }) => id !== "failed_rounds" && asksForChange(fix));
  expect(asked.map(({ fix }) => fix)).toEqual(verdict.grading ? [advice] : []);
  for (const { id, fix } of verdict.findings)
    if (["handshake_failed", "not_an_mcp_server", "tls_failed"].includes(id)) expect(fix).toBe(advice);
  const prose = [verdict.reason, ...deductions.map(({ evidence }) => evidence)].join(" ");
  expect(prose).not.toMatch(/\dT\d\d:|not_mcp|tls_invalid/);
});

test("no two causes share their advice, and every state that has a cause is among them", () => {
  expect(new Set(CAUSES.map(([, observation]) => adviceFor(observation))).size).toBe(CAUSES.length);
  const covered = CAUSES.map(([, , state]) => state);
  expect(STATES.filter((state) => !covered.includes(state))).toEqual(["live", "pending"]);
});

test.each([
  ["plain http", [live([], { url: "http://a.example/", tls: null })], ["Serve the endpoint over https"]],
  ["a server that recovered", [answer(502), live()], []],
])("what %s is asked to change", (_, rounds, starts) => {
  const fixes = lastOf(rounds).grading.deductions.map(({ fix }) => fix);
  expect(fixes.filter(asksForChange).map((fix) => fix.split(",")[0])).toEqual(starts);
});

test("whole points add up to the score", () => {
  for (let failed = 1; failed < 8; failed++) {
    const rounds = Array.from({ length: 8 }, (_, at) => (at < failed ? answer(502) : live()));
    const { score, deductions } = lastOf(rounds).grading;
    expect(100 - wholePoints(deductions[0].points)).toBe(score);
  }
});

test.each([
  ["not_covered", true],
  ["not_checked", false],
])("a package that is %s asks its lister for a change: %s", (advisories, asks) => {
  const listing = {
    name: "a/b",
    status: "active",
    namespaceMatches: true,
    packages: [{ label: "npm a", advisories }],
  };
  expect(findingsOf(LISTING_RULES, [listing]).map(({ fix }) => asksForChange(fix))).toEqual([asks]);
});
