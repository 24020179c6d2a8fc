import { pause } from "@mcp-trust/core";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { Product } from "@mcp-trust/testkit/product";
import { entry, registryOf } from "@mcp-trust/testkit/registry";
import { serve } from "@mcp-trust/testkit/server";
import { onTestFinished } from "vitest";

export const hostOf = (n) => `h${n}.test.localhost`;

/** A registry and its servers. A test changes `rows`, `tools`, `delayMs` or `special` as it goes. */
export async function startWorld(size, { hosts = size } = {}) {
  const world = { tools: [tool("first")], delayMs: 0, special: {}, registryHandler: null };
  const sites = await serve(async (call) => {
    if (world.delayMs > 0 && call.method === "initialize") await pause(world.delayMs);
    (world.special[call.url.hostname] ?? plainMcp(world))(call);
  });
  const urlOf = (n) => sites.url(`/mcp/${n}`, hostOf(n % hosts));
  const rows = Array.from({ length: size }, (_, n) => entry(`test.world/s${n}`, [urlOf(n)]));
  const registry = await serve((call) => (world.registryHandler ?? registryOf(rows))(call));
  onTestFinished(() => [sites, registry].map((server) => server.close()));

  const probes = () => sites.log.filter(({ method }) => method === "initialize");
  return Object.assign(world, {
    rows,
    sites,
    registry,
    urlOf,
    probes,
    probed: () => probes().map(({ url }) => url.pathname),
    /** The most handshakes that were open at one moment, among those that `among` picks. */
    peak(among = () => true) {
      const spans = probes().filter(among);
      const openAt = (moment) =>
        spans.filter(({ startedAt, endedAt }) => startedAt <= moment && moment < (endedAt ?? Infinity));
      return Math.max(0, ...spans.map(({ startedAt }) => openAt(startedAt).length));
    },
    product(env = {}) {
      const product = new Product({ MCP_TRUST_REGISTRY: registry.url("", "127.0.0.1"), ...env });
      onTestFinished(product.close);
      return product;
    },
  });
}

export const AGAIN = { MCP_TRUST_INTERVAL: "0s" };
export const json = async (url) => (await fetch(url)).json();
export const statusOf = async (product, env) => JSON.parse(await product.must(["status", "--json"], env));
export const repeatsIn = (values) => values.filter((value, at) => values.indexOf(value) !== at);
