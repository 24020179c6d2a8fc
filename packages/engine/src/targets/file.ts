import { asObject, isObject, type Json, MAX_NESTING, nestsTooDeep, whyUnreadable } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import {
  type ConfigEntry,
  configEntries,
  linesOf,
  parseDocument,
  withoutFences,
} from "@mcp-trust/sources/clients";
import { parseJsonFile } from "@mcp-trust/sources/json-file";
import { readEntry } from "@mcp-trust/sources/listing";
import pLimit from "p-limit";
import { offHeap } from "./off-heap.ts";
import { type Skipped, type SourceFile, type Target, unreadableTarget, urlTarget } from "./target.ts";
import { readText, shownPath } from "./text-file.ts";
import { listedTargets, urlLines } from "./url-list.ts";

const MAX_MIB = 64;

/** So that only one file is held as parsed JSON. */
const oneAtATime = pLimit(1);

async function parseText(path: string, text: string): Promise<Json> {
  if (!/^\s*(?:event|data|id):/.test(text) || !/^data:/m.test(text)) return parseDocument(path, text);
  // A reply as curl saves it, in an event stream. Other lines are blanked, so that numbers hold.
  const lines = text.split("\n");
  const reply = lines.findLastIndex((line) => /^data: ?\{/.test(line));
  return parseJsonFile("\n".repeat(Math.max(reply, 0)) + (lines[reply]?.slice("data:".length) ?? ""));
}

function sourceFileOf(path: string, content: string): SourceFile {
  const readContent = offHeap(content);
  return {
    path: shownPath(path),
    lineOf(name) {
      const text = readContent();
      const spellings = name === undefined ? [] : [JSON.stringify(name), `.${name}]`, `${name}:`, name];
      const offset = spellings.map((spelling) => text.indexOf(spelling)).find((at) => at !== -1);
      return text.slice(0, offset ?? 0).split("\n").length;
    },
  };
}

function configuredTarget(entry: ConfigEntry, source: SourceFile): Target | Skipped {
  if ("skipped" in entry) return { ...entry, source };
  const { name, runs, url, headers, sseOnly } = entry;
  const target = urlTarget(url, { name, runs, source });
  return target
    ? { ...target, headers, sseOnly }
    : { name, runs, source, skipped: "its URL is not http or https" };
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
  const readTools = offHeap(tools);
  const subject = {
    kind: "list",
    get tools() {
      return readTools();
    },
    complete: !result.nextCursor,
    protocolVersion,
  } as const;
  return { id: endpointIdOf(shown), shown, source, subject };
}

const isReport = (value: Json): boolean => isObject(value) && "schemaVersion" in value && "state" in value;

async function targetsIn(value: Json, source: SourceFile): Promise<(Target | Skipped)[]> {
  const items = [value].flat();
  if (items.length > 0 && items.every(isReport)) {
    const { savedReport } = await import("./saved-report.ts");
    return items.map((item) => savedList(item, source) ?? savedReport(asObject(item), source));
  }
  if (Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string"))
    return listedTargets(
      value.map((text, at) => ({ text, number: at + 1 })),
      source,
      "item",
    );
  const root = asObject(value);
  const configured = configEntries(root);
  if (configured?.length === 0) throw new Error("it configures no server");
  if (configured) return configured.map((entry) => configuredTarget(entry, source));
  const { name, remotes, packages } = asObject(root.server ?? root);
  if (typeof name === "string" && (remotes || packages)) return listedRemotes(root, source);
  const list = savedList(value, source);
  if (list) return [list];
  if ("jsonrpc" in root && "error" in root) throw new Error("it holds a JSON-RPC error, not a tool list");
  throw new Error("it is not a client config, a list of URLs, a server.json, a tools/list or a saved report");
}

async function targetsInText(
  path: string,
  text: string,
  onlyConfigs: boolean,
): Promise<(Target | Skipped)[]> {
  const source = sourceFileOf(path, text);
  const urls = urlLines(text);
  if (urls) return listedTargets(urls, source);
  // Editors start a settings file with comments alone.
  if (onlyConfigs && linesOf(text).length === 0) return [];
  const value = await parseText(path, text);
  if (nestsTooDeep(value, MAX_NESTING + 5)) throw new Error("it is nested too deep");
  if (!onlyConfigs) return targetsIn(value, source);
  return (configEntries(value) ?? []).map((entry) => configuredTarget(entry, source));
}

async function readTargetsIn(path: string, onlyConfigs: boolean): Promise<(Target | Skipped)[]> {
  const broken = (error: unknown): Skipped[] => [unreadableTarget(path, whyUnreadable(error))];
  try {
    const parts = withoutFences(path, readText(path, MAX_MIB).text);
    return (
      await Promise.all(parts.map((text) => targetsInText(path, text, onlyConfigs).catch(broken)))
    ).flat();
  } catch (error) {
    return broken(error);
  }
}

/** Tells the kinds of file apart by their content. `-` is standard input. What is broken comes as skipped. */
export function targetsInFile(path: string, { onlyConfigs = false } = {}): Promise<(Target | Skipped)[]> {
  return oneAtATime(readTargetsIn, path, onlyConfigs);
}
