import { DAY } from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import { OPTION } from "@mcp-trust/testkit/x402";
import { judgeRound } from "../src/index.ts";

const AT = "2026-12-01T00:00:00.000Z";
export const certificate = (daysLeft) => ({
  protocol: "TLSv1.3",
  subject: "a.example",
  issuer: "An authority",
  validFrom: "2026-09-01T00:00:00.000Z",
  validTo: new Date(Date.parse(AT) + daysLeft * DAY).toISOString(),
  problem: null,
});

export const whole = (tools) => ({ tools, pages: 1, complete: true });
const base = {
  schemaVersion: 1,
  url: "https://a.example/mcp",
  at: AT,
  tls: certificate(60),
  latencyMs: 100,
  oddities: [],
  oauth: null,
};
const nothing = { ...base, handshake: null, list: null, confirmingList: null };

export function live(tools = [], { instructions = null, capabilities = {}, ...more } = {}) {
  return {
    ...nothing,
    handshake: {
      dialect: "legacy",
      protocolVersion: null,
      serverInfo: null,
      capabilities: [],
      declaredCapabilities: capabilities,
      instructions,
    },
    list: whole(tools),
    obstacle: null,
    ...more,
  };
}

export function answering(status, more = {}) {
  const obstacle = {
    type: "answer",
    step: "initialize",
    status,
    contentType: null,
    speaksRpc: false,
    problem: null,
    challenge: null,
    wall: null,
    error: null,
    excerpt: "",
  };
  return { ...nothing, obstacle, ...more };
}

/** A 402 whose two requests were told to pay these payees. */
export function charging(first, second, more = {}) {
  const terms = (payTo) => payTo && { version: 2, accepts: [{ ...OPTION, payTo, ...more }] };
  const { obstacle } = answering(402);
  return answering(402, {
    obstacle: { ...obstacle, payment: terms(first) },
    confirmingPayment: terms(second),
  });
}

/** Judges the observations in turn, handing each round what a store would. */
export function play(observations, more = {}) {
  const baseline = { list: null, metadata: null, instructions: null };
  let previous = null;
  return observations.map((observation) => {
    const judged = judgeRound({ observation, previous, baseline: { ...baseline }, ...more });
    previous = judged.verdict;
    if (previous.state === "live") baseline.instructions = observation.handshake.instructions;
    if (previous.state === "live" && observation.list.complete) {
      baseline.list = hashTools((observation.confirmingList ?? observation.list).tools);
      baseline.metadata = (judged.confirmingMetadata ?? judged.metadata)?.value;
    }
    return judged;
  });
}

export const lastOf = (observations, more) => play(observations, more).at(-1).verdict;
