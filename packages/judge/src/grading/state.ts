import {
  type Answer,
  type Fault,
  type Observation,
  type Refusal,
  refusalOf,
  rejectsOwnHost,
  type Step,
  type TlsFacts,
  utc,
} from "@mcp-trust/core";

export const STATES = [
  "live",
  "auth_required",
  "payment_required",
  "broken",
  "not_mcp",
  "unreachable",
  "tls_invalid",
  "unknown",
  "not_probed",
  "pending",
] as const;
export type State = (typeof STATES)[number];

export interface Standing {
  state: State;
  /** One sentence on what was seen. It can quote the server. */
  reason: string;
}

/** When an endpoint was last audited, and in which state. */
export interface Audit {
  at: string;
  state: State;
}

/** What a round in this state counts as; null for nothing. */
export function countsAs(state: State): "success" | "failure" | null {
  if (state === "live" || state === "auth_required" || state === "payment_required") return "success";
  return state === "unknown" || state === "not_probed" || state === "pending" ? null : "failure";
}

/** A failed round's state, as a clause of a sentence. */
export const FAILURE_PHRASES: Partial<Record<State, string>> = {
  broken: "its handshake or tool list failed",
  not_mcp: "something other than an MCP server answered",
  unreachable: "it was unreachable",
  tls_invalid: "its certificate was not valid",
};

const REQUESTS: Record<Step, string> = {
  discover: "server/discover",
  sse_stream: "The GET for an event stream",
  initialize: "initialize",
  initialized: "notifications/initialized",
  tools_list: "tools/list",
};

const TLS_PROBLEMS: Record<NonNullable<TlsFacts["problem"]>, string> = {
  expired: "The certificate has expired",
  not_yet_valid: "The certificate is not valid yet",
  wrong_name: "The certificate is for another name",
  incomplete_chain: "The certificate comes with an incomplete chain, or from an unknown authority",
  untrusted: "The certificate is not signed by a trusted authority",
};

const REFUSALS: Record<Refusal, [State, string]> = {
  credentials: ["auth_required", "It asks for credentials"],
  payment: ["payment_required", "It asks for payment"],
  rate_limit: ["unknown", "It asked us to slow down"],
  bot_wall: ["unknown", "We were blocked before reaching it"],
};

function told({ status, error, problem, wall }: Answer): string {
  const detail =
    wall ?? problem ?? (error && `JSON-RPC error ${error.code ?? "with no code"}, "${error.message}"`);
  return detail ? `HTTP ${status} (${detail})` : `HTTP ${status}`;
}

function afterAnswer(answer: Answer, step: Step, greeted: boolean): Standing {
  const seen = `${REQUESTS[step]} got ${told(answer)}`;
  const refusal = refusalOf(answer);
  if (refusal) return { state: REFUSALS[refusal][0], reason: `${REFUSALS[refusal][1]}: ${seen}.` };
  if (rejectsOwnHost(answer)) {
    return { state: "broken", reason: `${seen}: the server's list of allowed hosts lacks its public name.` };
  }
  const isGateway = answer.status >= 502 && answer.status <= 504;
  const isDown = answer.status >= 500 && answer.status !== 501 && !answer.speaksRpc;
  if (isDown && (!greeted || isGateway)) return { state: "unreachable", reason: `${seen}.` };
  const isEmptyStream =
    answer.status === 200 && answer.contentType === "text/event-stream" && step !== "sse_stream";
  return { state: greeted || answer.speaksRpc || isEmptyStream ? "broken" : "not_mcp", reason: `${seen}.` };
}

function validity(tls: TlsFacts | null): string {
  const [word, time] = tls?.problem === "not_yet_valid" ? ["from", tls.validFrom] : ["until", tls?.validTo];
  return time && !Number.isNaN(Date.parse(time)) ? `, valid ${word} ${utc(time)}` : "";
}

function afterFault({ kind, detail }: Fault, step: Step, { tls, handshake }: Observation): Standing {
  if (kind === "barred") return { state: "not_probed", reason: `Not probed: ${detail}.` };
  if (["cap", "ours", "proxy", "login", "redirect"].includes(kind)) {
    return { state: "unknown", reason: `We could not measure it: ${detail}.` };
  }
  if (kind === "certificate") {
    const about = `issued to "${tls?.subject}" by "${tls?.issuer}"${validity(tls)}`;
    return { state: "tls_invalid", reason: `${TLS_PROBLEMS[tls?.problem ?? "untrusted"]} (${about}).` };
  }
  const state = handshake ? "broken" : kind === "not_http" ? "not_mcp" : "unreachable";
  return { state, reason: `${REQUESTS[step]} failed: ${detail}.` };
}

export function standingOf(observation: Observation): Standing {
  const { obstacle, handshake, list, signedIn } = observation;
  if (obstacle?.type === "fault") return afterFault(obstacle, obstacle.step, observation);
  if (obstacle && signedIn && refusalOf(obstacle) === "credentials") {
    const seen = `${REQUESTS[obstacle.step]} got ${told(obstacle)}`;
    return { state: "auth_required", reason: `It refused our credential: ${seen}.` };
  }
  if (obstacle) return afterAnswer(obstacle, obstacle.step, handshake !== null);
  if (!handshake || !list) return { state: "unknown", reason: "We could not measure it." };
  if (signedIn) return { state: "live", reason: "The handshake worked with our credential." };
  const read = list.tools.length === 0 ? "it lists no public tools" : "its tool list is public";
  return { state: "live", reason: `The handshake worked and ${read}.` };
}
