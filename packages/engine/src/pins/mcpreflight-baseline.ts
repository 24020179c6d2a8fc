import {
  asString,
  isObject,
  type Json,
  type JsonObject,
  paymentTermsOf,
  typedUrl,
  VERSION,
} from "@mcp-trust/core";
import { endpointIdOf, sha256 } from "@mcp-trust/drift";
import type { Challenge, LockEntry } from "./pin.ts";

export const MCPREFLIGHT_BASELINE = "mcpreflight-baseline.json";

type ChallengeShape = Omit<Challenge, "method">;

export function shapeOf({ httpStatus, version, accepts }: ChallengeShape): ChallengeShape {
  return { httpStatus, version, accepts };
}

export function fingerprintOf(shape: ChallengeShape): string {
  return sha256(JSON.stringify(shapeOf(shape)));
}

export function challengeIn(shape: JsonObject, method: Json | undefined): Challenge {
  const { httpStatus } = shape;
  if (typeof httpStatus !== "number") throw new Error("a challenge in it has no httpStatus");
  return {
    method: asString(method)?.toUpperCase() === "POST" ? "POST" : "GET",
    httpStatus,
    ...paymentTermsOf(shape),
  };
}

/** mcpreflight's own file, as a pin that holds a challenge and nothing else. */
export function fromMcpreflightBaseline({ baselineVersion, endpoint, method, shape }: JsonObject): LockEntry {
  const typed = typedUrl(asString(endpoint) ?? "");
  if (baselineVersion !== 1 || !typed || !isObject(shape))
    throw new Error("it is no mcpreflight baseline of version 1");
  return {
    id: endpointIdOf(typed.url),
    url: typed.shown,
    state: "not_mcp",
    challenge: challengeIn(shape, method),
  };
}

/** Written beside our own fields, so that both tools can read the file. */
export function mcpreflightBaselineFields(endpoint: string, challenge: Challenge): object {
  return {
    baselineVersion: 1,
    inspectorVersion: VERSION,
    createdAt: new Date().toISOString(),
    endpoint,
    method: challenge.method,
    fingerprint: fingerprintOf(challenge),
    shape: shapeOf(challenge),
  };
}
