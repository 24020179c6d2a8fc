import { asArray, asObject, type Json } from "@mcp-trust/core";
import { type Handler, sendJson } from "./server.ts";

type Ids = Record<string, string[]>;

/** OSV's read API, from advisories by package name and aliases and `affected` by advisory. */
export function osvWith(advisories: Ids, aliases: Ids = {}, affected: Record<string, Json> = {}): Handler {
  return (call) => {
    const id = call.url.pathname.split("/").at(-1) ?? "";
    if (call.verb === "GET")
      return sendJson(call, 200, { id, aliases: aliases[id] ?? [], affected: affected[id] ?? [] });
    const results = asArray(call.rpc.queries).map((query) => {
      const ids = advisories[String(asObject(asObject(query).package).name)] ?? [];
      return { vulns: ids.map((found) => ({ id: found, modified: "2026-01-01T00:00:00Z" })) };
    });
    sendJson(call, 200, { results });
  };
}

/** A record's `affected` for one npm package: some versions, or the events of a range. */
export function affecting(
  name: string,
  { versions = [], events }: { versions?: string[]; events?: Json[] },
): Json {
  return [
    { package: { name, ecosystem: "npm" }, versions, ranges: events ? [{ type: "SEMVER", events }] : [] },
  ];
}
