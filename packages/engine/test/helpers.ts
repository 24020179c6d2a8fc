import { observationSchema } from "@mcp-trust/core/observation-schema";
import { parseNetwork } from "@mcp-trust/egress";
import { judgeRound } from "@mcp-trust/judge";
import { createAuthority } from "@mcp-trust/testkit/authority";
import { errorFor, plainMcp, plainReply } from "@mcp-trust/testkit/mcp";
import { type Handler, send, sendJson } from "@mcp-trust/testkit/server";
import { serveInTest } from "@mcp-trust/testkit/test-server";
import { expect } from "vitest";
import { observe } from "../src/index.ts";

export const authority = await createAuthority();
export const certificate = await authority.issue(["*.test.localhost"]);
export const egress = {
  onlyNet: [parseNetwork("127.0.0.1/32")],
  userAgent: "McpTrustBot/test",
  trust: authority.trust,
};
export const STREAM = { "content-type": "text/event-stream" };
export const PAGE = { "content-type": "text/html" };

export const start = (handler: Handler, options = { certificate }) => serveInTest(handler, options);

export async function probeUrl(url, { target = {}, options = {}, previous = null } = {}) {
  const seen = await observe({ url, ...target }, { egress, timeoutMs: 5000, ...options });
  // Whatever a probe records, in any test, must survive being saved and read.
  const saved = JSON.parse(JSON.stringify(seen.observation));
  expect(observationSchema.parse(saved)).toEqual(saved);
  const { verdict, events } = judgeRound({ observation: seen.observation, previous });
  const findings = verdict.findings.map(({ id }) => id);
  return {
    ...seen,
    ...seen.observation,
    verdict,
    events,
    findings,
    state: verdict.state,
    reason: verdict.reason,
  };
}

/** One first round against a server of its own. */
export async function probe(handler: Handler, more = {}) {
  const server = await start(handler);
  const result = await probeUrl(server.url(), more);
  return { ...result, server, sent: server.log.map(({ method, verb }) => method ?? verb) };
}

/** A plain server, but for these methods. */
export function except(special: Record<string, Handler>, server = {}): Handler {
  return (call) => (special[call.method ?? call.verb] ?? plainMcp(server))(call);
}

/** A plain server that writes its replies in its own way. */
export function replying(write, server = {}): Handler {
  return (call) => (call.rpc.id === undefined ? send(call, 202) : write(call, plainReply(call, server)));
}

export const failing =
  (status, code, message, data?): Handler =>
  (call) =>
    sendJson(call, status, errorFor(call, code, message, data));

export const event = (message, eol = "\n") =>
  `event: message${eol}data: ${JSON.stringify(message)}${eol}${eol}`;
export const silent: Handler = () => {};

export function oldTransport(endpoint = "/messages?sessionId=abcdef123456"): Handler {
  let stream = null;
  return (call) => {
    if (call.verb === "GET") {
      stream = call.res.writeHead(200, STREAM);
      return stream.write(`event: endpoint\ndata: ${endpoint}\n\n`);
    }
    if (!call.url.search) return send(call, 405);
    send(call, 202, "Accepted");
    if (call.rpc.id !== undefined) stream.write(event(plainReply(call)));
  };
}
