// Some files have a line for each listed endpoint, in the order of their ids. Any probe changes them all,
// so an export copies the lines of the endpoints that have not changed from the file that it replaces.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { rowStamps } from "@mcp-trust/store/site";
import { agesOf } from "../feeds/badge.ts";
import { type Earlier, PIECE_LENGTH, type Site } from "../site.ts";
import { Digests } from "./digests.ts";

const NOTE = "endpoint rows";
const STAMP_BYTES = 8;

export interface LinedFile {
  path: string;
  /** Captures the id in an endpoint's line, and matches no other line. */
  id: RegExp;
  /** Of these endpoints or of all, with no line break. They must read nothing that `rowStamps` does not cover. */
  lines(site: Site, ids?: string[]): AsyncIterable<string>;
}

interface Batch {
  /** Joined by commas, which takes half the memory of an array. */
  ids: string;
  /** For each id, 1 if its row is as it was at the last export. */
  isSame: Uint8Array;
}

/** Null when there is no last export to compare with. */
async function compareRows(site: Site, earlier: Earlier): Promise<Batch[] | null> {
  const noted = earlier.noted<string>(NOTE);
  const [bytes, known] = [Buffer.from(noted ?? "", "base64"), new Digests()];
  for (let at = 0; at < bytes.length; at += STAMP_BYTES)
    known.add(bytes.toString("hex", at, at + STAMP_BYTES));
  const [batches, stamps]: [Batch[], Buffer[]] = [[], []];
  for await (const rows of rowStamps(site.db, agesOf(site))) {
    stamps.push(Buffer.from(rows.map(({ stamp }) => stamp).join(""), "hex"));
    if (!noted || rows.length === 0) continue;
    const isSame = Uint8Array.from(rows, ({ stamp }) => Number(known.has(stamp)));
    batches.push({ ids: rows.map(({ name }) => name).join(), isSame });
  }
  earlier.note(NOTE, Buffer.concat(stamps).toString("base64"));
  return noted ? batches : null;
}

/** Once for each export, and before any of these files is made, so that no line is older than its stamp. */
const comparisons = new WeakMap<Site, Promise<Batch[] | null>>();

/** A file that is gone or damaged ends early, and its other lines are made again. */
async function* linesIn(file: string): AsyncGenerator<string[]> {
  const read = createReadStream(file, { highWaterMark: PIECE_LENGTH });
  const text = file.endsWith(".gz")
    ? pipeline(read, createGunzip({ chunkSize: PIECE_LENGTH }), () => {})
    : read;
  let rest = "";
  try {
    for await (const chunk of text.setEncoding("utf8")) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      yield lines;
    }
  } catch {}
}

/** Less the carriage return of a CSV line, or the comma after an item of a JSON list. */
function bare(line: string): string {
  const text = line.endsWith("\r") ? line.slice(0, -1) : line;
  return text.endsWith("},") ? text.slice(0, -1) : text;
}

async function* mended(
  site: Site,
  file: LinedFile,
  old: AsyncIterator<string[]>,
  batches: Batch[],
): AsyncGenerator<string> {
  const idIn = (line: string): string => file.id.exec(line)?.[1] ?? "";
  let ahead: [id: string, line: string][] = [];
  for (const batch of batches) {
    const ids = batch.ids.split(",");
    const last = ids.at(-1) ?? "";
    while ((ahead.at(-1)?.[0] ?? "") < last) {
      const next = await old.next();
      if (next.done) break;
      for (const line of next.value) ahead.push([idIn(line), bare(line)]);
    }
    const lines = new Map(ahead);
    ahead = ahead.filter(([id]) => id > last);
    const due = ids.filter((id, at) => !batch.isSame[at] || !lines.has(id));
    for (const id of due) lines.delete(id);
    if (due.length > 0) for await (const line of file.lines(site, due)) lines.set(idIn(line), line);
    for (const id of ids) {
      const line = lines.get(id);
      if (line !== undefined) yield line;
    }
  }
}

/** The same as `file.lines(site)`. Only an export gives `earlier`. */
export async function* endpointLines(site: Site, file: LinedFile, earlier?: Earlier): AsyncGenerator<string> {
  if (earlier && !comparisons.has(site)) comparisons.set(site, compareRows(site, earlier));
  const batches = await comparisons.get(site);
  if (!earlier || !batches) return yield* file.lines(site);
  const old = linesIn(earlier.fileAt(file.path));
  try {
    yield* mended(site, file, old, batches);
  } finally {
    await old.return(null);
  }
}
