import { asObject, isObject, type JsonObject } from "@mcp-trust/core";
import type { Visit } from "@mcp-trust/egress";

// A result is read leniently and not kept, so what it lacked is noted here, as it passes.

type Expectation = [holds: boolean, wanted: string];

const isText = (value: unknown): boolean => typeof value === "string";
const OBJECT_CAPABILITIES = ["tools", "resources", "prompts", "logging", "completions", "experimental"];

function cacheHints({ resultType, ttlMs, cacheScope }: JsonObject): Expectation[] {
  return [
    [resultType === "complete", 'resultType "complete"'],
    [Number.isInteger(ttlMs) && Number(ttlMs) >= 0, "an integer ttlMs of 0 or more"],
    [cacheScope === "public" || cacheScope === "private", 'cacheScope "public" or "private"'],
  ];
}

function unmet(expectations: Expectation[]): string {
  return expectations.flatMap(([holds, wanted]) => (holds ? [] : wanted)).join(", ");
}

export function noteHandshakeShape(visit: Visit, result: JsonObject, isModern: boolean): void {
  const { name, version } = asObject(result.serverInfo);
  const declared = asObject(result.capabilities);
  const identity: Expectation[] = [
    [isText(result.protocolVersion), "a protocolVersion string"],
    [isText(name), "a serverInfo.name string"],
    [isText(version), "a serverInfo.version string"],
  ];
  const wanted = unmet([
    ...(isModern ? cacheHints(result) : identity),
    [isObject(result.capabilities), "a capabilities object"],
    ...OBJECT_CAPABILITIES.map(
      (key): Expectation => [
        !(key in declared) || isObject(declared[key]),
        `an object as capabilities.${key}`,
      ],
    ),
    [result.instructions === undefined || isText(result.instructions), "instructions that are text, or none"],
  ]);
  const method = isModern ? "server/discover" : "initialize";
  if (wanted) visit.note("invalid_handshake_result", `The ${method} result needs ${wanted}.`);
}

export function notePageShape(visit: Visit, page: JsonObject, first: JsonObject, isModern: boolean): void {
  const wanted = unmet([
    ...(isModern ? cacheHints(page) : []),
    [!isModern || page.cacheScope === first.cacheScope, "the same cacheScope on every page"],
    [isText(page.nextCursor ?? ""), "a nextCursor that is text"],
  ]);
  if (wanted) visit.note("invalid_list_result", `The tools/list result needs ${wanted}.`);
}
