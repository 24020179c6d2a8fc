import { statSync } from "node:fs";
import { UsageError } from "@mcp-trust/core";
import { type Skipped, type Target, urlTarget, type Warn, warnOfCredential } from "./target.ts";

/** These are never taken for a host, so that a mistyped file name contacts nobody. */
const LOOKS_LIKE_PATH = /^(?:[.~/\\-]|[a-z]:[\\/])|\\|\.(?:json[cl5]?|toml|txt|ya?ml)$/i;

export function isFile(input: string): boolean {
  if (input.includes("://")) return false;
  try {
    return LOOKS_LIKE_PATH.test(input) || statSync(input).isFile();
  } catch {
    return false;
  }
}

/** Turns arguments into targets, each server once. A bad argument is not echoed: it may hold a secret. */
export async function readTargets(inputs: string[], warn: Warn): Promise<(Target | Skipped)[]> {
  const targets: (Target | Skipped)[] = [];
  for (const [at, input] of inputs.entries()) {
    const found = isFile(input) ? await (await import("./file.ts")).targetsInFile(input) : urlTarget(input);
    if (!found) throw new UsageError(`target ${at + 1} is neither an http or https URL nor a file`);
    targets.push(...[found].flat());
  }
  const seen = new Set<string>();
  return targets.filter((target) => {
    if ("skipped" in target) return true;
    warnOfCredential(target, warn);
    return target.subject.kind === "report" || (!seen.has(target.id) && seen.add(target.id));
  });
}
