import { readFile, stat } from "node:fs/promises";
import { clip, decodeText, messageOf, normaliseUrl, parseHost, UserError, visible } from "@mcp-trust/core";
import type { ListEntry } from "@mcp-trust/store/optout";

// A plain line excludes a whole host. What is less than that goes behind `#:`, where it cannot be mistaken for it.

const LARGEST_BYTES = 16 * 1024 * 1024;
const MARKED = /^#: ?(excluded|suspended)\s+(\S+)(?:\s+([\da-f]{20}))?$/i;

export function listLine({ host, url, isSuspended }: ListEntry): string {
  if (!url && !isSuspended) return host;
  const what = url ? `${visible(url.url).replace(/\s/g, "%20")} ${url.id}` : host;
  return `#: ${isSuspended ? "suspended" : "excluded"} ${what}`;
}

/** Null for a line that cannot be read. */
function entriesOf(line: string): ListEntry[] | null {
  const text = line.replace(/(?:^|\s)#(?!:).*/, "").trim();
  if (text === "") return [];
  const [marked, state = "", target = text, id] = MARKED.exec(text) ?? [];
  const host = id ? normaliseUrl(target).host : parseHost(target);
  const isAmbiguous = marked ? !id && target.includes("/") : /[\s,;]/.test(text);
  if (!host || isAmbiguous) return null;
  const url = id ? { id: id.toLowerCase(), url: target } : null;
  return [{ host, url, isSuspended: state.toLowerCase() === "suspended" }];
}

async function textOf(file: string): Promise<string> {
  try {
    if ((await stat(file)).size > LARGEST_BYTES) throw new Error("it is over 16 MiB");
    return decodeText(await readFile(file));
  } catch (error) {
    throw new UserError(`the opt-out list ${file} cannot be read: ${messageOf(error)}`);
  }
}

/** A line that cannot be read stops all: skipping it would bring a host back. */
export async function readListFile(file: string): Promise<ListEntry[]> {
  return (await textOf(file)).split(/\r\n|\r|\n/).flatMap((line, at) => {
    const entries = entriesOf(line.trim());
    if (entries) return entries;
    throw new UserError(`${file}, line ${at + 1}: "${clip(line.trim(), 60)}" is not one host or URL`);
  });
}
