import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { asObject, codeOf, type JsonObject, tryParseJson } from "@mcp-trust/core";
import type { Document } from "../site.ts";
import { Digests, shortDigest } from "./digests.ts";
import { LEDGER, ledgerEntries, ledgerWriter, PLAIN_PATH } from "./ledger.ts";
import { digestOf, saysTheSame } from "./same-content.ts";

/** What the last export was made from. It is there only if that export finished. */
const STAMP = ".mcp-trust-stamp";
const NOTES = ".mcp-trust-notes";
const SCRATCH = ".mcp-trust-scratch";

export interface Exported {
  written: number;
  unchanged: number;
  removed: number;
}

export function readIfThere(root: string, path: string): Buffer | null {
  const file = join(root, path);
  return existsSync(file) ? readFileSync(file) : null;
}

/** What the last export left in a folder. */
export interface LastExport {
  /** Null once any of its files has gone. */
  stamp: string | null;
  files: number;
  /** Whether it made files under the stamp with this digest, and they are all there. */
  holds(digest: string): boolean;
  notes: JsonObject;
}

/**
 * Null unless it finished, since one that was cut short may have replaced any file, and unless its stamp
 * begins with `common`, since otherwise none of its files can be kept.
 */
export async function lastExport(root: string, common: string): Promise<LastExport | null> {
  const stamp = readIfThere(root, STAMP)?.toString();
  if (!stamp?.startsWith(common)) return null;
  const [made, damaged] = [new Digests(), new Digests()];
  let [files, missing, last] = [0, 0, ""];
  for await (const entries of ledgerEntries(root)) {
    for (const { path, digest } of entries) {
      files++;
      if (digest && digest !== last) made.add(digest);
      last = digest;
      if (existsSync(`${root}/${path}`)) continue;
      missing++;
      if (digest) damaged.add(digest);
    }
  }
  const isWhole = files > 0 && missing === 0;
  return {
    stamp: isWhole ? stamp : null,
    files,
    notes: asObject(tryParseJson(readIfThere(root, NOTES)?.toString() ?? "")),
    holds: (digest) => made.has(digest) && !damaged.has(digest),
  };
}

/** A folder whose files are each replaced in one step, so that a reader never sees half of one. */
export class ExportFolder {
  readonly #root: string;
  readonly #scratch: string;
  readonly #last: LastExport | null;
  /** This export's entries are added to the ledger, after this many bytes of earlier ones. */
  readonly #earlierBytes: number;
  readonly #ledger: number;
  readonly #entryText = ledgerWriter();
  readonly #keptStamps = new Digests();
  readonly #givenPaths = new Digests();
  readonly #notes: Record<string, unknown> = {};
  #written = 0;

  constructor(root: string, last: LastExport | null = null) {
    this.#root = root;
    this.#last = last;
    this.#scratch = join(root, SCRATCH, randomUUID());
    rmSync(join(root, STAMP), { force: true });
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    mkdirSync(dirname(this.#scratch), { recursive: true });
    this.#ledger = openSync(join(root, LEDGER), "a");
    this.#earlierBytes = statSync(join(root, LEDGER)).size;
    // Its last line may lack an end.
    appendFileSync(this.#ledger, "\n");
  }

  /** Whether the files that were written under this stamp are all here. If so, they stay. */
  keep(stamp: string): boolean {
    if (!this.#last) return false;
    const digest = shortDigest(stamp);
    const isHeld = this.#last.holds(digest);
    if (isHeld) this.#keptStamps.add(digest);
    return isHeld;
  }

  note(key: string, note: unknown): void {
    this.#notes[key] = note;
  }

  noted<Note>(key: string): Note | undefined {
    return this.#last?.notes[key] as Note | undefined;
  }

  fileAt(path: string): string {
    return join(this.#root, path);
  }

  /** A streamed body is in the scratch file by now, and may be too large to read whole. */
  async #holds(target: string, body: Document["body"]): Promise<boolean> {
    if (!existsSync(target)) return false;
    if (typeof body === "string") return saysTheSame(readFileSync(target), Buffer.from(body));
    if (statSync(target).size !== statSync(this.#scratch).size) return false;
    return (await digestOf(target)) === (await digestOf(this.#scratch));
  }

  #moveScratchTo(target: string): void {
    try {
      renameSync(this.#scratch, target);
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      mkdirSync(dirname(target), { recursive: true });
      renameSync(this.#scratch, target);
    }
  }

  async write(path: string, body: Document["body"], stamp?: string): Promise<void> {
    if (!PLAIN_PATH.test(path)) throw new Error(`not a plain path: ${path}`);
    // Noted first, so that a file written just before a crash is still ours to remove.
    appendFileSync(this.#ledger, this.#entryText({ path, digest: stamp ? shortDigest(stamp) : "" }));
    const isFirstExport = this.#earlierBytes === 0;
    if (!isFirstExport) this.#givenPaths.add(shortDigest(path));
    if (typeof body !== "string") await writeFile(this.#scratch, body);
    const target = join(this.#root, path);
    if (!isFirstExport && (await this.#holds(target, body))) return;

    if (typeof body === "string") writeFileSync(this.#scratch, body);
    this.#moveScratchTo(target);
    this.#written++;
  }

  /** Removes the folders that this empties too, since an agent's bears its host's name. */
  #remove(path: string): boolean {
    const wasThere = existsSync(join(this.#root, path));
    rmSync(join(this.#root, path), { force: true });
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      try {
        rmdirSync(join(this.#root, folder));
      } catch (error) {
        if (codeOf(error) !== "ENOENT") break;
      }
    }
    return wasThere;
  }

  /** Removes what earlier exports wrote and this one neither wrote nor kept. */
  async finish(stamp = ""): Promise<Exported> {
    const entryText = ledgerWriter();
    let [files, removed, last, isKept] = [0, 0, "", false];
    writeFileSync(this.#scratch, "");
    for await (const entries of ledgerEntries(this.#root, 0, this.#earlierBytes)) {
      let text = "";
      for (const entry of entries) {
        if (entry.digest !== last) isKept = entry.digest !== "" && this.#keptStamps.has(entry.digest);
        last = entry.digest;
        if (isKept) {
          text += entryText(entry);
          files++;
        } else if (!this.#givenPaths.has(shortDigest(entry.path)) && this.#remove(entry.path)) removed++;
      }
      appendFileSync(this.#scratch, text);
    }
    for await (const entries of ledgerEntries(this.#root, this.#earlierBytes)) {
      appendFileSync(this.#scratch, entries.map(entryText).join(""));
      files += entries.length;
    }
    this.close();
    renameSync(this.#scratch, join(this.#root, LEDGER));
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    writeFileSync(join(this.#root, NOTES), JSON.stringify(this.#notes));
    writeFileSync(join(this.#root, STAMP), stamp);
    return { written: this.#written, unchanged: files - this.#written, removed };
  }

  /** For an export that fails before `finish`. */
  close(): void {
    closeSync(this.#ledger);
  }
}
