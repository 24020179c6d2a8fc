import {
  type Answer,
  asArray,
  asObject,
  asString,
  clip,
  type Json,
  type JsonObject,
  paymentTermsOf,
  type RpcError,
} from "@mcp-trust/core";
import { paymentDocument } from "../documents/x402.ts";
import type { Inbox } from "./inbox.ts";

const WALL_HEADERS = ["cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action"];
const WALL_TEXT =
  /cf_chl|cf-error-details|error code: 10[12]\d|_Incapsula_Resource|captcha-delivery|px-captcha|errors(?:\.|&#46;)edgesuite|Sucuri WebSite Firewall|Vercel Security Checkpoint|Request blocked\.|[gh]-(?:re)?captcha/i;

function wallOf({ response, opening }: Inbox): string | null {
  const header = WALL_HEADERS.find((name) => response.header(name) !== null);
  if (header) return `the ${header} header`;
  // Ordinary pages load captcha scripts too, and Cloudflare's outage pages share a template with its blocks.
  const marks = response.status === 403 ? WALL_TEXT : response.status === 503 ? /cf_chl/ : null;
  const mark = marks?.exec(opening)?.[0];
  return mark ? `"${mark}" in the page` : null;
}

export function versionsIn(value: Json | undefined): string[] {
  return asArray(value)
    .filter((version) => typeof version === "string")
    .filter((version) => /^\d{4}-\d\d-\d\d$/.test(version))
    .slice(0, 20);
}

function rpcErrorOf(error: Json, scrub: (text: string) => string): RpcError {
  const { code, message, data } = asObject(error);
  const requires = Object.keys(asObject(asObject(data).requiredCapabilities)).slice(0, 10);
  return {
    code: typeof code === "number" && Number.isFinite(code) ? code : null,
    message: clip(scrub(asString(message ?? error) ?? ""), 300),
    supported: versionsIn(asObject(data).supported ?? asObject(data).supportedVersions),
    ...(requires.length > 0 && { requires: requires.map((name) => clip(name, 80)) }),
  };
}

interface AnswerParts {
  /** The JSON-RPC message that answered us, if any did. */
  reply?: JsonObject;
  problem?: string;
  /** Cookies and session ids, which error texts like to echo. */
  secrets: readonly string[];
}

/** Describes a response that did not bring the result. */
export function describeAnswer(inbox: Inbox, { reply, problem, secrets }: AnswerParts): Answer {
  const { response, opening } = inbox;
  const scrub = (text: string): string =>
    secrets
      .filter((secret) => secret.length >= 6)
      .reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text.slice(0, 8192))
      .replace(/(session_?id=)[\w.%-]+/gi, "$1[hidden]");
  const challenge = response.headers("www-authenticate").join(", ");
  const error = reply?.error ?? null;
  const isData = inbox.reader.format === "json" || inbox.reader.format === "sse";
  const payment =
    response.status === 402 && paymentDocument(response.header("payment-required"), inbox.firstMessage);
  return {
    type: "answer",
    status: response.status,
    contentType: response.mediaType,
    challenge: challenge === "" ? null : clip(scrub(challenge), 1000),
    wall: wallOf(inbox),
    speaksRpc: reply !== undefined || (isData && /"jsonrpc"\s*:\s*"2\.0"/.test(opening)),
    error: error === null ? null : rpcErrorOf(error, scrub),
    problem: problem ?? null,
    excerpt: clip(scrub(opening).replace(/\s+/g, " ").trim(), 200),
    ...(payment && { payment: paymentTermsOf(payment.document) }),
  };
}
