import {
  asObject,
  asString,
  BOT_NAME,
  clip,
  type Dialect,
  deadline,
  type Handshake,
  isObject,
  type Json,
  type JsonObject,
  type Obstacle,
  refusalOf,
  type Step,
  VERSION,
} from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";
import { versionsIn } from "../transport/answer.ts";
import type { CallResult, Channel } from "../transport/channel.ts";
import { HttpChannel } from "../transport/http-channel.ts";
import { SseChannel } from "../transport/sse-channel.ts";
import { resultShapeOf } from "./result-shape.ts";
import { isModern, MODERN_VERSION, NEWEST_LEGACY_VERSION, versionRefusalIn } from "./versions.ts";

const META = "io.modelcontextprotocol/";
const CLIENT = { name: BOT_NAME, version: VERSION };

export const MODERN_PARAMS: JsonObject = {
  _meta: {
    [`${META}protocolVersion`]: MODERN_VERSION,
    [`${META}clientCapabilities`]: {},
    [`${META}clientInfo`]: CLIENT,
  },
};

export interface Conversation {
  visit: Visit;
  url: URL;
  timeoutMs: number;
  signal: AbortSignal;
}

/** For a request that some sound servers never answer: it must not use up all the time. */
export async function withShortTimer<Result>(
  { timeoutMs, signal }: Conversation,
  request: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const share = deadline(timeoutMs / 3, signal);
  return request(share.signal).finally(share.clear);
}

/** One try at one dialect. With both `handshake` and `obstacle`, it failed just after greeting us. */
export interface Attempt {
  dialect: Dialect;
  channel: Channel;
  elapsedMs: number | null;
  handshake: Handshake | null;
  obstacle: Obstacle | null;
}

/** A result that is JSON-RPC but not the one that MCP prescribes. */
export function wrongResult(step: Step, problem: string, supported: string[] = []): Obstacle {
  const error = supported.length > 0 ? { code: null, message: problem, supported } : null;
  const plain = { contentType: null, challenge: null, wall: null, excerpt: "" };
  return { type: "answer", step, status: 200, speaksRpc: true, error, problem, ...plain };
}

function label(value: Json | undefined): string | null {
  return typeof value === "string" ? clip(value, 200) : null;
}

function describe(dialect: Dialect, protocolVersion: string | null, result: JsonObject): Handshake {
  const info = asObject(result._meta)[`${META}serverInfo`] ?? result.serverInfo;
  return {
    dialect,
    protocolVersion,
    serverInfo: isObject(info)
      ? {
          name: label(info.name),
          version: label(info.version),
          title: label(info.title),
          description: label(info.description) ?? undefined,
        }
      : null,
    capabilities: Object.keys(asObject(result.capabilities))
      .slice(0, 30)
      .map((name) => clip(name, 80)),
    declaredCapabilities: asObject(result.capabilities),
    instructions: asString(result.instructions),
    shape: resultShapeOf(result),
  };
}

async function discover({ visit, url, signal }: Conversation): Promise<Attempt> {
  const channel = new HttpChannel(visit, url);
  channel.protocolVersion = MODERN_VERSION;
  const outcome = await channel.call("server/discover", MODERN_PARAMS, { signal });
  const attempt = { dialect: "modern", channel, elapsedMs: outcome.elapsedMs, handshake: null } as const;
  if ("failure" in outcome) return { ...attempt, obstacle: { ...outcome.failure, step: "discover" } };
  const supported = versionsIn(outcome.result.supportedVersions);
  if (!supported.includes(MODERN_VERSION)) {
    return {
      ...attempt,
      obstacle: wrongResult("discover", `it does not offer ${MODERN_VERSION}`, supported),
    };
  }
  const handshake = { ...describe("modern", MODERN_VERSION, outcome.result), supportedVersions: supported };
  return { ...attempt, handshake, obstacle: null };
}

async function requestInitialize(visit: Visit, channel: Channel, signal: AbortSignal): Promise<CallResult> {
  const ask = (protocolVersion: string): Promise<CallResult> =>
    channel.call("initialize", { protocolVersion, capabilities: {}, clientInfo: CLIENT }, { signal });
  const outcome = await ask(NEWEST_LEGACY_VERSION);
  const refusal = "failure" in outcome ? versionRefusalIn(outcome.failure) : null;
  for (const version of refusal?.older ?? []) {
    if (visit.wasAskedToWait) break;
    const retried = await ask(version);
    // A bare 400 may have had nothing to do with the version.
    if (refusal?.isStated || "result" in retried)
      visit.note(
        "version_refused",
        `It refused ${NEWEST_LEGACY_VERSION} instead of offering another version.`,
      );
    if ("result" in retried || !versionRefusalIn(retried.failure)) return retried;
  }
  return outcome;
}

async function initialize(talk: Conversation, dialect: Dialect, channel: Channel): Promise<Attempt> {
  const { visit, signal } = talk;
  const outcome = await requestInitialize(visit, channel, signal);
  const attempt = { dialect, channel, elapsedMs: outcome.elapsedMs, handshake: null };
  if ("failure" in outcome) return { ...attempt, obstacle: { ...outcome.failure, step: "initialize" } };
  const { result } = outcome;
  if (!["protocolVersion", "capabilities", "serverInfo"].some((key) => key in result)) {
    return { ...attempt, obstacle: wrongResult("initialize", "the result is not an initialize result") };
  }
  // It goes back in a header and into the feeds, so only a plain token is taken.
  const version = /^[\w.-]{1,40}$/.exec(asString(result.protocolVersion) ?? "")?.[0] ?? null;
  channel.protocolVersion = version;
  const greeted = { ...attempt, handshake: describe(dialect, version, result) };

  const receipt = await withShortTimer(talk, (short) => channel.notify("notifications/initialized", short));
  if ("result" in receipt) return { ...greeted, obstacle: null };
  const { failure } = receipt;
  const refusal = refusalOf(failure);
  if (refusal === "rate_limit" || refusal === "bot_wall") {
    return { ...greeted, obstacle: { ...failure, step: "initialized" } };
  }
  const got = failure.type === "answer" ? failure.status : "no answer";
  visit.note("notification_refused", `A notification got ${got}, not 202.`);
  return { ...greeted, obstacle: null };
}

async function initializeOverSse(talk: Conversation): Promise<Attempt> {
  const channel = new SseChannel(talk.visit, talk.url);
  const opened = await channel.connect(talk.signal);
  if ("result" in opened) return initialize(talk, "sse", channel);
  const obstacle = { ...opened.failure, step: "sse_stream" } as const;
  return { dialect: "sse", channel, elapsedMs: opened.elapsedMs, handshake: null, obstacle };
}

export function greet(talk: Conversation, dialect: Dialect): Promise<Attempt> {
  if (dialect === "modern") return discover(talk);
  if (dialect === "sse") return initializeOverSse(talk);
  return initialize(talk, "legacy", new HttpChannel(talk.visit, talk.url));
}

export function wantsModern({ obstacle }: Attempt): boolean {
  return obstacle?.type === "answer" && (obstacle.error?.supported.some(isModern) ?? false);
}

/** Asks a server of the handshake era whether it has since learnt the modern one. */
export async function speaksModern(talk: Conversation): Promise<boolean> {
  const { channel, handshake } = await withShortTimer(talk, (signal) => discover({ ...talk, signal }));
  await channel.close(talk.signal);
  return handshake !== null;
}

/** Whether a GET opens an HTTP+SSE stream. Null when it was refused or broke off, which tells nothing. */
export async function opensSseStream(talk: Conversation): Promise<boolean | null> {
  const channel = new SseChannel(talk.visit, talk.url);
  const opened = await withShortTimer(talk, (signal) => channel.connect(signal));
  await channel.close();
  if ("result" in opened) return true;
  const obstacle: Obstacle = { ...opened.failure, step: "sse_stream" };
  // A Streamable HTTP server may hold the GET open and say nothing.
  if (obstacle.type === "fault") return obstacle.kind === "timeout" && !talk.signal.aborted ? false : null;
  return refusalOf(obstacle) === null && obstacle.status < 500 ? false : null;
}
