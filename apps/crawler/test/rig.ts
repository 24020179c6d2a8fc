import { HOUR } from "@mcp-trust/core";
import { parseNetwork } from "@mcp-trust/egress";
import { Upkeep } from "@mcp-trust/store";
import { pino } from "pino";

/** A crawler for tests that call its parts in this process. `logged` holds its messages. */
export function crawlerOn(db, settings = {}, signal = new AbortController().signal) {
  const logged = [];
  const pace = { intervalMs: 6 * HOUR, hostSpacingMs: 0, concurrency: 10, sampleOnly: false };
  const rest = {
    registryRetryMs: 0,
    osv: null,
    match: [],
    sharedSuffixes: ["test.localhost"],
    timeoutMs: 1000,
    controlUrl: null,
    redisUrl: null,
  };
  return {
    db,
    signal,
    logged,
    log: pino({}, { write: (line) => logged.push(JSON.parse(line).msg) }),
    upkeep: new Upkeep(db),
    egress: { onlyNet: [parseNetwork("127.0.0.1/32")], userAgent: "test" },
    settings: { ...pace, ...rest, ...settings },
  };
}
