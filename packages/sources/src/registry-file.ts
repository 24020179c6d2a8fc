import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import {
  clip,
  decodeText,
  isObject,
  type Json,
  normaliseUrl,
  typedUrl,
  UserError,
  whyUnreadable,
} from "@mcp-trust/core";
import { configEntries } from "./clients/config.ts";
import { parseDocument, syntaxOf, withoutFences } from "./clients/document.ts";
import type { ConfigEntry } from "./clients/entry.ts";
import { type Listing, type OddEntry, readEntry } from "./listing.ts";
import { type Line, linesOf, listedUrl, listItem } from "./url-list.ts";

const MAX_BYTES = 256 * 1024 * 1024;

type FileEntry = Listing | OddEntry;

async function readText(path: string): Promise<string> {
  try {
    if ((await stat(path)).size > MAX_BYTES) throw new Error("it is over 256 MiB");
    const bytes = await readFile(path);
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    return decodeText(isGzip ? gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) : bytes);
  } catch (error) {
    throw new UserError(`the registry file ${path} cannot be read: ${whyUnreadable(error)}`);
  }
}

function strictJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fromUrl(text: string, type = "streamable-http"): FileEntry {
  const url = listedUrl(text);
  const { problem, shown, normalised } = normaliseUrl(url ?? text);
  if (url === null || problem === "invalid") {
    return { name: null, problem: `"${clip(shown, 60)}" is not an http(s) URL` };
  }
  const listing = readEntry({ name: "url", remotes: [{ type, url }] });
  if ("problem" in listing) return { ...listing, name: null };
  return {
    ...listing,
    name: `url:${createHash("sha256").update(normalised).digest("hex").slice(0, 20)}`,
    isLatest: true,
    isBareUrl: true,
  };
}

/** Only its URL is taken. A config is private, so a token in the path counts as a credential too. */
function fromConfigEntry(entry: ConfigEntry): FileEntry[] {
  if ("skipped" in entry) return [];
  const typed = typedUrl(entry.url);
  if (!typed) return [{ name: null, problem: `the URL of "${clip(entry.name, 60)}" is not http or https` }];
  const hasToken = typed.shown !== typed.url;
  const listing = fromUrl(
    hasToken ? typed.shown : typed.droppedCredential ? entry.url : typed.url,
    entry.sseOnly ? "sse" : undefined,
  );
  if (!hasToken || "problem" in listing) return [listing];
  return [{ ...listing, remotes: listing.remotes.map((remote) => ({ ...remote, problem: "credential" })) }];
}

function fromDocument(value: Json): FileEntry[] {
  return configEntries(value)?.flatMap(fromConfigEntry) ?? fromJson(value);
}

function fromJson(value: Json): FileEntry[] {
  const rows = isObject(value) && Array.isArray(value.servers) ? value.servers : [value].flat();
  return rows.flatMap((row) => {
    if (typeof row === "string") return fromUrl(row.trim());
    return isObject(row) && Array.isArray(row.servers) ? row.servers.map(readEntry) : readEntry(row);
  });
}

function fromLines(lines: Line[]): FileEntry[] {
  return lines.flatMap(({ text, number }) => {
    const isJson = /^[{[]/.test(text);
    const value = isJson ? strictJson(text) : listItem(text);
    const entries = value === undefined ? [{ name: null, problem: "it is not valid JSON" }] : fromJson(value);
    return entries.map((entry) =>
      "problem" in entry ? { ...entry, problem: `line ${number}: ${entry.problem}` } : entry,
    );
  });
}

async function parseText(path: string, text: string): Promise<FileEntry[]> {
  const whole = strictJson(text);
  if (whole !== undefined) return fromDocument(whole);
  const lines = linesOf(text);
  if (syntaxOf(path, text)) {
    const listed = fromLines(lines);
    // A list of URLs under a title opens as YAML does.
    const isList = 2 * listed.filter((entry) => "remotes" in entry).length >= lines.length;
    return isList ? listed : fromDocument(await parseDocument(path, text));
  }
  const opensDocument = /^(?:[{[]|\/\*|"[^"]*"\s*:)/.test(lines[0]?.text ?? "");
  const holdsWholeValues = lines.slice(0, 2).some((line) => isObject(strictJson(line.text)));
  const isJsonLines = holdsWholeValues && lines[0]?.text !== "[";
  return opensDocument && !isJsonLines ? fromDocument(await parseDocument(path, text)) : fromLines(lines);
}

/** Reads a saved listing (JSON or JSON Lines), a `server.json`, a client config or a list of URLs, gzipped or not. */
export async function readRegistryFile(path: string): Promise<FileEntry[]> {
  const text = await readText(path);
  let entries: FileEntry[];
  try {
    entries = (await Promise.all(withoutFences(path, text).map((part) => parseText(path, part)))).flat();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`the registry file ${path} cannot be read: ${error.message}`);
  }
  if (entries.some((entry) => !("problem" in entry))) return entries;
  // Taking this for an empty registry would empty the index.
  const [first] = entries;
  const why = first && "problem" in first ? ` (${first.problem})` : "";
  throw new UserError(`${path} holds no server entry and no URL${why}`);
}
