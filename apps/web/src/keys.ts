import { sha256 } from "@mcp-trust/drift";
import type { Queries } from "@mcp-trust/store";
import { type Named, namesBeginning } from "@mcp-trust/store/site";

// A host or a registry name as one file name, distinct even where a file system ignores case:
// `/` is `~`, a capital is `_` and its small letter, and any other byte is `__` and two hex digits.

export const KEY = /[\w][\w.~-]{0,199}/;

const MAX_LENGTH = 180;
const CUT = "__z";
/** Windows keeps the device names, and a folder's own page is index.html. */
const RESERVED = /^(?:(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|index\.html$)/;
/** As most names are. */
const PLAIN = /^[a-z0-9][a-z0-9./-]*[a-z0-9]$/;

function asBytes(char: string): string {
  return Buffer.from(char).toString("hex").replace(/../g, "__$&");
}

export function keyOf(name: string): string {
  if (name.length <= MAX_LENGTH && PLAIN.test(name) && !RESERVED.test(name)) return name.replaceAll("/", "~");
  const chars = [...name];
  const pieces = chars.map((char, at) => {
    if (at === 0 && RESERVED.test(name)) return asBytes(char);
    if (/[a-z0-9]/.test(char)) return char;
    if (/[A-Z]/.test(char)) return `_${char.toLowerCase()}`;
    const isInside = at > 0 && at < chars.length - 1;
    return isInside && "./-".includes(char) ? char.replace("/", "~") : asBytes(char);
  });
  let key = pieces.join("");
  if (key.length <= MAX_LENGTH) return key;
  for (key = ""; key.length < MAX_LENGTH - 50; ) key += pieces.shift();
  return key + CUT + sha256(name).slice(0, 24);
}

function decoded(key: string): string {
  return key.replace(/(?:__[\da-f]{2})+|_[a-z]|~/g, (piece) => {
    if (piece.startsWith("__")) return Buffer.from(piece.replaceAll("_", ""), "hex").toString();
    return piece === "~" ? "/" : piece.slice(1).toUpperCase();
  });
}

/** The name that has this key, as a list of one or none. A key that was cut needs the database. */
export async function namesFor(db: Queries, table: Named, key: string): Promise<string[]> {
  const [start = "", hash] = key.split(CUT);
  const name = decoded(start);
  if (name.includes("\0") || (hash !== undefined && start.length < MAX_LENGTH - 50)) return [];
  const names = hash === undefined ? [name] : await namesBeginning(db, table, name);
  return names.filter((one) => keyOf(one) === key);
}
