import type { Observation, ResultShape } from "@mcp-trust/core";

type Requirement = [holds: boolean, wanted: string];

const IDENTITY = ["protocolVersion", "serverInfo.name", "serverInfo.version"];

function cacheHints({ resultType, ttlMs, cacheScope }: ResultShape): Requirement[] {
  return [
    [resultType === "complete", 'resultType "complete"'],
    [Number.isInteger(ttlMs) && Number(ttlMs) >= 0, "an integer ttlMs of 0 or more"],
    [cacheScope === "public" || cacheScope === "private", 'cacheScope "public" or "private"'],
  ];
}

function ofHandshake(shape: ResultShape, isModern: boolean): Requirement[] {
  const { types } = shape;
  const identity = IDENTITY.map((path): Requirement => [types[path] === "string", `a ${path} string`]);
  const declared = Object.keys(types).filter((path) => path.startsWith("capabilities."));
  return [
    ...(isModern ? cacheHints(shape) : identity),
    [types.capabilities === "object", "a capabilities object"],
    ...declared.map((path): Requirement => [types[path] === "object", `an object as ${path}`]),
    [(types.instructions ?? "string") === "string", "instructions that are text, or none"],
  ];
}

function ofPages(pages: ResultShape[], isModern: boolean): Requirement[][] {
  return pages.map((page) => [
    ...(isModern ? cacheHints(page) : []),
    [!isModern || page.cacheScope === pages[0]?.cacheScope, "the same cacheScope on every page"],
    [["string", "null"].includes(page.types.nextCursor ?? "null"), "a nextCursor that is text"],
  ]);
}

function unmet(method: string, requirements: Requirement[]): string | undefined {
  const wanted = requirements.flatMap(([holds, what]) => (holds ? [] : what)).join(", ");
  return wanted ? `The ${method} result needs ${wanted}.` : undefined;
}

/** What the results lacked. An observation from 0.1.0 has no shapes, and holds these among its oddities. */
export function resultOddity(
  id: string,
  { handshake, list, confirmingList }: Observation,
): string | undefined {
  if (!handshake?.shape) return undefined;
  const isModern = handshake.dialect === "modern";
  if (id === "invalid_handshake_result")
    return unmet(isModern ? "server/discover" : "initialize", ofHandshake(handshake.shape, isModern));
  if (id !== "invalid_list_result") return undefined;
  const pages = [list, confirmingList].flatMap((read) => ofPages(read?.shapes ?? [], isModern));
  return pages.map((page) => unmet("tools/list", page)).find(Boolean);
}
