import { renameSync, writeFileSync } from "node:fs";

/** In one step, so that a reader or a crash never meets half a file. */
export function replaceFile(path: string, text: string, mode?: number): void {
  const scratch = `${path}.${process.pid}.partial`;
  writeFileSync(scratch, text, { mode, flush: true });
  renameSync(scratch, path);
}
