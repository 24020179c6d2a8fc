import { asObject, isObject, type Json, MAX_NESTING, nestsTooDeep } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import { readEntry } from "@mcp-trust/sources/listing";
import { configuredServers } from "./client-config.ts";
import { type Skipped, type SourceFile, type Target, urlTarget } from "./target.ts";
import { readTextFile, shownPath, unreadable } from "./text-file.ts";

const MAX_MIB = 64;
const OPENS_AS_TOML = /^\s*(?:\[[a-z_][\w-]*[\].]|[\w.-]+\s*=)/i;

async function parseToml(text: string): Promise<Json> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return JSON.parse(JSON.stringify(parse(text)));
  } catch (error) {
    // The parser's own message quotes the lines around, which may hold a secret.
    throw new Error(
      error instanceof TomlError ? `line ${error.line} is not valid TOML` : "it is not valid TOML",
    );
  }
}

async function parseText(path: string, text: string): Promise<Json> {
  const opening = text.slice(0, 2000).replace(/^[ \t]*#.*/gm, "");
  if (/\.toml$/i.test(path) || OPENS_AS_TOML.test(opening)) return parseToml(text);
  if (!/^\s*(?:event|data|id):/.test(opening)) return parseJsonFile(text);
  // A reply as curl saves it, in an event stream. Other lines are blanked, so that numbers hold.
  const lines = text.split("\n");
  const reply = lines.findLastIndex((line) => /^data: ?\{/.test(line));
  return parseJsonFile("\n".repeat(Math.max(reply, 0)) + (lines[reply]?.slice("data:".length) ?? ""));
}

function sourceFileOf(path: string, text: string): SourceFile {
  return {
    path: shownPath(path),
    lineOf(name) {
      const spellings = name === undefined ? [] : [JSON.stringify(name), `.${name}]`, name];
      const offset = spellings.map((spelling) => text.indexOf(spelling)).find((at) => at !== -1);
      return text.slice(0, offset ?? 0).split("\n").length;
    },
  };
}

function listedRemotes(row: Json, source: SourceFile): (Target | Skipped)[] {
  const listing = readEntry(row);
  if ("problem" in listing) throw new Error(listing.problem);
  const { name, remotes } = listing;
  if (remotes.length === 0)
    return [{ name, source, skipped: "it lists no remote, and a package is never run" }];
  return remotes.map(
    ({ normalised }) =>
      urlTarget(normalised, { name, source }) ?? {
        name,
        source,
        skipped: "its URL is a template with no default, or not http",
      },
  );
}

function savedList(value: Json, source: SourceFile): Target | null {
  const result = asObject(asObject(value).result ?? value);
  const tools = Array.isArray(value) ? value : result.tools;
  if (!Array.isArray(tools)) return null;
  const isModern = "resultType" in result;
  const named = typeof result.protocolVersion === "string" ? result.protocolVersion : null;
  const protocolVersion = isModern ? "2026-07-28" : named;
  const shown = `file:${source.path}`;
  const subject = { kind: "list", tools, complete: !result.nextCursor, protocolVersion } as const;
  return { id: endpointIdOf(shown), shown, source, subject };
}

const isReport = (value: Json): boolean => isObject(value) && "schemaVersion" in value && "state" in value;

async function targetsIn(value: Json, source: SourceFile): Promise<(Target | Skipped)[]> {
  const items = [value].flat();
  if (items.length > 0 && items.every(isReport)) {
    const { savedReport } = await import("./saved-report.ts");
    return items.map((item) => savedList(item, source) ?? savedReport(asObject(item), source));
  }
  const root = asObject(value);
  const configured = configuredServers(root, source);
  if (configured?.length === 0) throw new Error("it configures no server");
  if (configured) return configured;
  const { name, remotes, packages } = asObject(root.server ?? root);
  if (typeof name === "string" && (remotes || packages)) return listedRemotes(root, source);
  const list = savedList(value, source);
  if (list) return [list];
  if ("jsonrpc" in root && "error" in root) throw new Error("it holds a JSON-RPC error, not a tool list");
  throw new Error("it is not a client config, a server.json, a tools/list or a saved report");
}

/** Tells the kinds of file apart by their content. `-` is standard input. */
export async function targetsInFile(path: string): Promise<(Target | Skipped)[]> {
  const { text } = readTextFile(path, MAX_MIB);
  try {
    const value = await parseText(path, text);
    if (nestsTooDeep(value, MAX_NESTING + 5)) throw new Error("it is nested too deep");
    return await targetsIn(value, sourceFileOf(path, text));
  } catch (error) {
    throw unreadable(path, error);
  }
}
