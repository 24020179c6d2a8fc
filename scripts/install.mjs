// Lets `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function installIfNeeded() {
  const installed = join(root, "node_modules", ".package-lock.json");
  const hasTools = existsSync(installed) && existsSync(join(root, "node_modules", "esbuild"));
  const lock = join(root, "package-lock.json");
  // During `npm install` itself, npm's own record of the tree may not be written yet.
  const isInstalling =
    process.env.npm_lifecycle_event === "prepare" && existsSync(join(root, "node_modules", "esbuild"));
  if (isInstalling || (hasTools && statSync(lock).mtimeMs <= statSync(installed).mtimeMs + 2000)) return;

  console.error("Installing dependencies.");
  // The last three undo what `npm install -g` passes down when it builds from a git URL.
  const command =
    "npm ci --ignore-scripts --include=dev --no-audit --global=false --install-links=false --prefix .";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
}
