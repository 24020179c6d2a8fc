import {
  type Answer,
  type Fault,
  type Observation,
  type Obstacle,
  type Refusal,
  refusalOf,
  rejectsOwnHost,
  type Step,
  type TlsFacts,
} from "@mcp-trust/core";
import { type State, standingOf } from "./state.ts";

const FOR_CERTIFICATE: Record<NonNullable<TlsFacts["problem"]>, string> = {
  expired: "Renew the certificate, and check that the server loads the renewed one.",
  not_yet_valid: "Serve the previous certificate until this one's start date, or have one issued for today.",
  wrong_name: "Get a certificate that covers this host name, or list the name that the certificate is for.",
  incomplete_chain: "Serve the intermediate certificates too (the full chain), from a public authority.",
  untrusted: "Replace the certificate with one from a publicly trusted authority.",
};

const FOR_REFUSAL: Record<Refusal, string> = {
  credentials:
    "If the tool list may be public, let a caller without credentials complete the handshake and tools/list. Calls can still need sign-in.",
  payment:
    "If the tool list may be public, answer the handshake and tools/list for free, and charge for calls.",
  rate_limit: "Raise the rate limit enough for a handshake and a tool list. Until then it is not measured.",
  bot_wall: "Exempt the endpoint from the bot filter, which is likely to stop MCP clients too.",
};

const FOR_STEP: Record<Step, string> = {
  discover: "Answer server/discover with a result, or refuse it as an unknown method and answer initialize.",
  sse_stream: "Open the event stream with an `endpoint` event, or serve Streamable HTTP at this URL.",
  initialize: "Answer initialize with a result that has protocolVersion, capabilities and serverInfo.",
  initialized: "Accept notifications/initialized with 202, and keep the session open after it.",
  tools_list: "Answer tools/list with a `tools` array. The handshake itself works.",
};

const FOR_OTHER_FAULT: Partial<Record<Fault["kind"], string>> = {
  barred: "List a public address on a standard web port. We connect to no other.",
  dns: "Publish a DNS address for this host name, or correct the URL.",
  not_http: "Serve valid HTTP on this port, or give the URL of the port that does.",
  redirect: "List the URL that it redirects to. We follow no redirect to another origin.",
  cap: "None is required: the size limit is ours. A smaller answer could be measured.",
};

function forConnection(detail: string): string {
  if (/\bTLS\b|HTTP\/1\.1/.test(detail))
    return "Offer TLS 1.2 or later on this port, with HTTP/1.1 or HTTP/2.";
  if (/refused|no route/.test(detail)) return "Start the server, and open its port to the internet.";
  return "Find out from the server's and its proxy's logs why the connection ends before the answer.";
}

function forFault({ kind, detail, step }: Fault & Obstacle, { tls }: Observation): string {
  if (kind === "certificate") return FOR_CERTIFICATE[tls?.problem ?? "untrusted"];
  if (kind === "connection") return forConnection(detail);
  if (kind !== "timeout")
    return FOR_OTHER_FAULT[kind] ?? "None for the server: the cause may be on our side.";
  return step === "tools_list"
    ? "Answer tools/list sooner, without waiting on other services. The handshake itself works."
    : "Check that the server runs and no firewall drops requests. If it sleeps when idle, keep one instance awake.";
}

function forOtherService({ status, contentType }: Answer): string {
  if (status === 410)
    return "The server says that the endpoint is gone: list its new URL, or delete the listing.";
  if (status === 404) return "Correct the path, which gives 404. That of an endpoint is often /mcp or /sse.";
  if (status === 405 || status === 501) return "Let POST requests through to the MCP server at this path.";
  if (contentType === "text/html") return "Give the URL of the endpoint itself, not that of a web page.";
  return "Serve MCP at this URL, or give the URL where it is served. Another kind of service answers here.";
}

function forAnswer(answer: Answer & Obstacle, state: State): string {
  const refusal = refusalOf(answer);
  if (refusal) return FOR_REFUSAL[refusal];
  if (rejectsOwnHost(answer)) return "Add the public host name to the server's list of allowed hosts.";
  if (state === "not_mcp") return forOtherService(answer);
  if (state === "broken") return FOR_STEP[answer.step];
  return answer.status === 500
    ? "Find the error behind the HTTP 500 in the server's log."
    : "Start the server behind the proxy or gateway, and check that the proxy can reach it.";
}

/** What the operator can do about whatever ended a probe early. Null when nothing did. */
export function adviceFor(observation: Observation): string | null {
  const { obstacle } = observation;
  if (!obstacle) return null;
  return obstacle.type === "fault"
    ? forFault(obstacle, observation)
    : forAnswer(obstacle, standingOf(observation).state);
}
