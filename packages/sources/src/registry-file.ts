import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import {
  clip,
  decodeText,
  isObject,
  type Json,
  normaliseUrl,
  UserError,
  whyUnreadable,
} from "@mcp-trust/core";
import { parseJsonFile } from "./json-file.ts";
import { type Listing, type OddEntry, readEntry } from "./listing.ts";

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

function fromUrl(text: string): FileEntry {
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const isBareHost = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:\/|$)/.test(text);
  const url = hasScheme || !isBareHost ? text : `https://${text}`;
  const { problem, shown, normalised } = normaliseUrl(url);
  if (problem === "invalid" || /\s/.test(url) || !url.includes("://")) {
    return { name: null, problem: `"${clip(shown, 60)}" is not an http(s) URL` };
  }
  const listing = readEntry({ name: "url", remotes: [{ type: "streamable-http", url }] });
  if ("problem" in listing) return { ...listing, name: null };
  return {
    ...listing,
    name: `url:${createHash("sha256").update(normalised).digest("hex").slice(0, 20)}`,
    isLatest: true,
    isBareUrl: true,
  };
}

function fromJson(value: Json): FileEntry[] {
  const rows = isObject(value) && Array.isArray(value.servers) ? value.servers : [value].flat();
  return rows.flatMap((row) => {
    if (typeof row === "string") return fromUrl(row.trim());
    return isObject(row) && Array.isArray(row.servers) ? row.servers.map(readEntry) : readEntry(row);
  });
}

function fromLines(lines: { text: string; number: number }[]): FileEntry[] {
  return lines.flatMap(({ text, number }) => {
    const isJson = /^[{[]/.test(text);
    const value = isJson ? strictJson(text) : text.replace(/\s#.*/, "").replace(/^["'<]|["'>]?[,;]?$/g, "");
    const entries = value === undefined ? [{ name: null, problem: "it is not valid JSON" }] : fromJson(value);
    return entries.map((entry) =>
      "problem" in entry ? { ...entry, problem: `line ${number}: ${entry.problem}` } : entry,
    );
  });
}

function parseText(text: string): FileEntry[] {
  const whole = strictJson(text);
  if (whole !== undefined) return fromJson(whole);
  const lines = text
    .split(/\r\n|\r|\n/)
    .map((line, at) => ({ text: line.trim(), number: at + 1 }))
    .filter((line) => line.text !== "" && !/^(?:#|\/\/)/.test(line.text));
  const opensDocument = /^(?:[{[]|\/\*)/.test(lines[0]?.text ?? "");
  const holdsWholeValues = lines.slice(0, 2).some((line) => isObject(strictJson(line.text)));
  const isJsonLines = holdsWholeValues && lines[0]?.text !== "[";
  return opensDocument && !isJsonLines ? fromJson(parseJsonFile(text)) : fromLines(lines);
}

/** Reads a saved listing (JSON or JSON Lines), a `server.json` or a list of URLs, gzipped or not. */
export async function readRegistryFile(path: string): Promise<FileEntry[]> {
  const text = await readText(path);
  let entries: FileEntry[];
  try {
    entries = parseText(text);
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
