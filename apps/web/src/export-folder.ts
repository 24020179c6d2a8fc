import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Document } from "./site.ts";

/** The files that exports have written here. Nothing else in the folder is ever removed. */
const LEDGER = ".mcp-trust-files";
const SCRATCH = ".mcp-trust-scratch";
const PLAIN_PATH = /^[\w-][\w.~-]*(?:\/[\w-][\w.~-]*)*$/;
const PIECE_LENGTH = 256 * 1024;

/** A folder whose files are each replaced in one step, so that a reader never sees half of one. */
export class ExportFolder {
  readonly #root: string;
  readonly #scratch: string;
  readonly #earlier: Set<string>;
  readonly #written = new Set<string>();
  readonly #folders = new Set<string>();

  constructor(root: string) {
    const ledger = join(root, LEDGER);
    const lines = existsSync(ledger) ? readFileSync(ledger, "utf8").split(/\r?\n/) : [];
    this.#root = root;
    this.#earlier = new Set(lines.filter((line) => PLAIN_PATH.test(line)));
    this.#scratch = join(root, SCRATCH, String(process.pid));
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    mkdirSync(dirname(this.#scratch), { recursive: true });
  }

  async write(path: string, body: Document["body"]): Promise<void> {
    if (!PLAIN_PATH.test(path)) throw new Error(`not a plain path: ${path}`);
    // Noted first, so that a file written just before a crash is still ours to remove.
    if (!this.#earlier.has(path)) appendFileSync(join(this.#root, LEDGER), `${path}\n`);
    const target = join(this.#root, path);
    if (!this.#folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    this.#folders.add(dirname(target));
    if (typeof body === "string") writeFileSync(this.#scratch, body);
    else await this.#stream(body);
    renameSync(this.#scratch, target);
    this.#written.add(path);
  }

  async #stream(body: AsyncIterable<string>): Promise<void> {
    writeFileSync(this.#scratch, "");
    let pending = "";
    for await (const text of body) {
      pending += text;
      if (pending.length < PIECE_LENGTH) continue;
      appendFileSync(this.#scratch, pending);
      pending = "";
    }
    appendFileSync(this.#scratch, pending);
  }

  /** Removes what earlier exports wrote and this one did not. */
  finish(): { written: number; removed: number } {
    const stale = [...this.#earlier].filter((path) => !this.#written.has(path));
    for (const path of stale) rmSync(join(this.#root, path), { force: true });
    writeFileSync(this.#scratch, [...this.#written, ""].join("\n"));
    renameSync(this.#scratch, join(this.#root, LEDGER));
    rmSync(dirname(this.#scratch), { recursive: true, force: true });
    return { written: this.#written.size, removed: stale.length };
  }
}
