import { UsageError } from "@mcp-trust/core";
import { isUnreadable, readTargets, type Skipped, type Target, type TargetOptions } from "@mcp-trust/engine";
import { notice } from "../../formats/output.ts";

/** For a command that has no targets of its own to fall back on. */
export function targetsOf(inputs: string[], options: TargetOptions): Promise<(Target | Skipped)[]> {
  if (inputs.length === 0 && !options.installed) throw new UsageError("give a target, or --installed");
  return readTargets(inputs, notice, options);
}

/** Ends a command whose report is written. A file that could not be read is a usage error still. */
export function exitWith(code: number, targets: object[]): void {
  const problems = targets.filter(isUnreadable).map(({ name, skipped }) => `${name} ${skipped}`);
  if (problems.length > 0) throw new UsageError(problems.join("; "));
  process.exitCode = code;
}
