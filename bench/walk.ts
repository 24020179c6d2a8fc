// The memory of a whole walk of NAMES (1,000,000) names, on Postgres. The names have no remote:
// a walk remembers them all the same, and storing them would take far longer.
import { entry } from "@mcp-trust/testkit/registry";
import { sendJson, serve } from "@mcp-trust/testkit/server";
import { startPostgres } from "@mcp-trust/testkit/services";
import { atMost, child, used } from "./lib/measure.ts";

const NAMES = Number(process.env.NAMES ?? 1_000_000);
const PAGE = 100;

const registry = await serve((call) => {
  const from = Number(call.url.searchParams.get("cursor"));
  const servers = Array.from({ length: PAGE }, (_, n) =>
    entry(`io.github.publisher/mcp-server-${from + n}`, []),
  );
  sendJson(call, 200, {
    servers,
    metadata: { nextCursor: from + PAGE < NAMES ? String(from + PAGE) : null },
  });
});
const postgres = await startPostgres();
const base = registry.url("", "127.0.0.1");
const { peakMb, cpuMs } = await used([child("import-only")], {
  DATABASE_URL: postgres.url,
  MCP_TRUST_REGISTRY: base,
  MCP_TRUST_OSV: base,
  MCP_TRUST_CONTACT: "bench@example.test",
});
atMost(`${NAMES} names in ${Math.round(cpuMs / 1000)} s of CPU, peak MB`, peakMb, 400);
registry.close();
await postgres.close();
