// The ledger lists the files that exports have written to a folder. Nothing else there is ever removed.
// Each line is a path, or `#` and the digest of the stamp that the paths after it were made under.
import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";

export const LEDGER = ".mcp-trust-files";
export const PLAIN_PATH = /^[\w-][\w.~-]*(?:\/[\w-][\w.~-]*)*$/;
const HEADING = /^#(?:[\da-f]{16})?$/;

export interface Entry {
  path: string;
  /** Empty for a file with no stamp. */
  digest: string;
}

/** The entries between two byte offsets, some at a time: a ledger can have millions. */
export async function* ledgerEntries(root: string, start = 0, end = Infinity): AsyncGenerator<Entry[]> {
  const file = join(root, LEDGER);
  if (!existsSync(file) || start >= end) return;
  let [digest, rest] = ["", ""];
  function entriesIn(lines: string[]): Entry[] {
    const entries: Entry[] = [];
    for (const line of lines) {
      if (PLAIN_PATH.test(line)) entries.push({ path: line, digest });
      else if (HEADING.test(line)) digest = line.slice(1);
    }
    return entries;
  }
  for await (const chunk of createReadStream(file, { encoding: "latin1", start, end: end - 1 })) {
    const lines = (rest + chunk).split(/\r?\n/);
    rest = lines.pop() ?? "";
    yield entriesIn(lines);
  }
  yield entriesIn([rest]);
}

/** Gives the text for each entry in turn, with a heading where the digest changes. */
export function ledgerWriter(): (entry: Entry) => string {
  let last: string | null = null;
  return ({ path, digest }) => {
    const heading = digest === last ? "" : `#${digest}\n`;
    last = digest;
    return `${heading}${path}\n`;
  };
}
