import { createHash, randomUUID } from "node:crypto";
import {
  appendFileSync,
  createReadStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Document } from "../site.ts";

/** The files that exports have written here. Nothing else in the folder is ever removed. */
const LEDGER = ".mcp-trust-files";
/** What the last finished export was made from. */
const STAMP = ".mcp-trust-stamp";
const SCRATCH = ".mcp-trust-scratch";
const PLAIN_PATH = /^[\w-][\w.~-]*(?:\/[\w-][\w.~-]*)*$/;
const HEAD_LENGTH = 100;

export interface Exported {
  written: number;
  unchanged: number;
  removed: number;
}

/** A file's first bytes, less the time of making, which a list gives there. */
function headOf(bytes: Buffer): string {
  return bytes.toString("latin1", 0, HEAD_LENGTH).replace(/"generatedAt":"[^"]*"/, "");
}

function saysTheSame(one: Buffer, other: Buffer): boolean {
  return headOf(one) === headOf(other) && one.subarray(HEAD_LENGTH).equals(other.subarray(HEAD_LENGTH));
}

/** The same for two files that say the same. */
async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256").update(
    headOf(await buffer(createReadStream(file, { end: HEAD_LENGTH }))),
  );
  for await (const chunk of createReadStream(file, { start: HEAD_LENGTH })) hash.update(chunk);
  return hash.digest("hex");
}

export function readIfThere(root: string, path: string): Buffer | null {
  const file = join(root, path);
  return existsSync(file) ? readFileSync(file) : null;
}

export function ledgerOf(root: string): Set<string> {
  const lines = readIfThere(root, LEDGER)?.toString().split(/\r?\n/) ?? [];
  return new Set(lines.filter((line) => PLAIN_PATH.test(line)));
}

/** How many files a finished export with this stamp left here. Zero if there was none, or one has gone. */
export function filesStamped(root: string, stamp: string): number {
  if (readIfThere(root, STAMP)?.toString() !== stamp) return 0;
  const paths = [...ledgerOf(root)];
  return paths.every((path) => existsSync(`${root}/${path}`)) ? paths.length : 0;
}

/** A folder whose files are each replaced in one step, so that a reader never sees half of one. */
export class ExportFolder {
  readonly #root: string;
  readonly #scratch: string;
  readonly #earlier: Set<string>;
  readonly #current = new Set<string>();
  readonly #folders = new Set<string>();
  #written = 0;

  constructor(root: string) {
    this.#root = root;
    this.#earlier = ledgerOf(root);
    this.#scratch = join(root, SCRATCH, randomUUID());
    rmSync(join(root, STAMP), { force: true });
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    mkdirSync(dirname(this.#scratch), { recursive: true });
  }

  /** A streamed body is in the scratch file by now, and may be too large to read whole. */
  async #holds(target: string, body: Document["body"]): Promise<boolean> {
    if (!existsSync(target)) return false;
    if (typeof body === "string") return saysTheSame(readFileSync(target), Buffer.from(body));
    return (await digestOf(target)) === (await digestOf(this.#scratch));
  }

  async write(path: string, body: Document["body"]): Promise<void> {
    if (!PLAIN_PATH.test(path)) throw new Error(`not a plain path: ${path}`);
    this.#current.add(path);
    const isKnown = this.#earlier.has(path);
    // Noted first, so that a file written just before a crash is still ours to remove.
    if (!isKnown) appendFileSync(join(this.#root, LEDGER), `${path}\n`);
    if (typeof body !== "string") await writeFile(this.#scratch, body);
    const target = join(this.#root, path);
    if (isKnown && (await this.#holds(target, body))) return;

    if (!this.#folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    this.#folders.add(dirname(target));
    if (typeof body === "string") writeFileSync(this.#scratch, body);
    renameSync(this.#scratch, target);
    this.#written++;
  }

  /** Removes what earlier exports wrote and this one did not. */
  finish(stamp = ""): Exported {
    const stale = [...this.#earlier].filter((path) => !this.#current.has(path));
    for (const path of stale) rmSync(join(this.#root, path), { force: true });
    // An agent's folder bears its host's name.
    for (const folder of new Set(stale.map((path) => dirname(join(this.#root, path))))) {
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    }
    writeFileSync(this.#scratch, [...this.#current, ""].join("\n"));
    renameSync(this.#scratch, join(this.#root, LEDGER));
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    writeFileSync(join(this.#root, STAMP), stamp);
    return { written: this.#written, unchanged: this.#current.size - this.#written, removed: stale.length };
  }
}
