import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "@mcp-trust/testkit/product";

/** Each release, by its commit. A new release is one more line. */
export const RELEASES = [{ version: "0.1.0", commit: "34d184d11f280f55625f29335c6c1c3ec090e8dc" }];

function requireInHistory(commit: string): void {
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: ROOT }).status === 0) return;
  throw new Error(
    `The released commit ${commit} is not in this checkout's history, so it cannot be built. ` +
      "In a shallow clone, run `git fetch --unshallow`. A copy without .git needs `git clone`.",
  );
}

/** The folder of that commit, built with the dependencies of its own lock file. Later runs reuse it. */
export function buildRelease(commit: string): string {
  const folder = join(ROOT, ".cache", "releases", commit);
  if (existsSync(folder)) return folder;
  requireInHistory(commit);
  mkdirSync(dirname(folder), { recursive: true });
  // The folder gets its name last, so that no run finds half a build.
  const partial = mkdtempSync(`${folder}-`);
  try {
    execFileSync("git", ["archive", "--output", join(partial, "source.tar"), commit], { cwd: ROOT });
    execFileSync("tar", ["-xf", "source.tar"], { cwd: partial });
    execFileSync(process.execPath, ["scripts/prepare.mjs"], { cwd: partial });
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}
