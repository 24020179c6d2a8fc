import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@mcp-trust/core";
import { createAuthority } from "@mcp-trust/testkit/authority";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { type Call, send, serve } from "@mcp-trust/testkit/server";

export interface Shape {
  endpoints: number;
  toolsEach: number;
  /** Where to put the authority's certificate. Without it, plain http. */
  tlsIn?: string;
  onCall?(call: Call): void;
}

const WORDS =
  "Looks up records that match the given filter and returns them as a list, newest first, with totals";

export function toolsFor(seed: string, count: number): JsonObject[] {
  const field = (about: string): JsonObject => ({
    type: "string",
    description: `The ${about} to search for.`,
  });
  const inputSchema = {
    type: "object",
    properties: { query: field("words"), region: field("region") },
    required: ["query"],
  };
  return Array.from({ length: count }, (_, n) => tool(`find_${n}`, `${WORDS} for ${seed}.`, { inputSchema }));
}

/** As in the registry: a few gateways hold a quarter of the endpoints, and most hosts hold one. */
function hostOf(n: number, endpoints: number): string {
  const gateways = Math.ceil(endpoints / 4 / 500);
  return `${n % 4 === 0 ? `gateway-${(n / 4) % gateways}` : `host-${n}`}.bench.localhost`;
}

/** A registry of servers with sessions, each with tools of its own. */
export async function startWorld({ endpoints, toolsEach, tlsIn, onCall }: Shape) {
  const authority = await createAuthority();
  const certificate = tlsIn ? await authority.issue(["*.bench.localhost"]) : undefined;
  const sites = await serve(
    (call) => {
      onCall?.(call);
      if (call.verb === "DELETE") return send(call, 200);
      if (call.method === "initialize") call.res.setHeader("mcp-session-id", "session");
      plainMcp({ tools: call.method === "tools/list" ? toolsFor(call.url.pathname, toolsEach) : [] })(call);
    },
    { certificate, keepsLog: false },
  );
  const urls = Array.from({ length: endpoints }, (_, n) => sites.url(`/mcp/${n}`, hostOf(n, endpoints)));
  const registry = await serve(registryOf(urls.map((url, n) => entry(`localhost.bench/s${n}`, [url]))), {
    keepsLog: false,
  });
  const env: Record<string, string> = {
    MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1"),
    MCP_TRUST_ONLY_NET: "127.0.0.1/32",
    MCP_TRUST_SHARED_SUFFIX: "bench.localhost",
    MCP_TRUST_HOST_SPACING: "5ms",
  };
  if (tlsIn) {
    env.NODE_EXTRA_CA_CERTS = join(tlsIn, "authority.pem");
    writeFileSync(env.NODE_EXTRA_CA_CERTS, authority.pem);
  }
  const close = (): void => {
    sites.close();
    registry.close();
  };
  return { urls, env, close };
}
