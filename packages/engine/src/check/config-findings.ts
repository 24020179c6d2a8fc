import {
  CONFIG_RULES,
  type Finding,
  findingsOf,
  type ListedPackage,
  packageFindings,
} from "@mcp-trust/judge";
import type { Skipped, Target } from "../targets/target.ts";
import type { Measurement } from "./measure.ts";
import type { Policy } from "./policy.ts";

/** About a config's entry, and not about the server that it names. `runs` is absent unless OSV was asked. */
export function configFindings(
  entry: Target | Skipped,
  { measurement, runs }: { measurement?: Measurement; runs?: ListedPackage },
  { ignored }: Policy,
): Finding[] {
  const facts = {
    sseOnly: "id" in entry && entry.sseOnly === true,
    speaksSse: measurement?.speaksSse ?? null,
  };
  return [
    ...findingsOf(CONFIG_RULES, facts, ignored),
    ...(runs ? packageFindings(entry.name ?? "", runs, ignored) : []),
  ];
}
