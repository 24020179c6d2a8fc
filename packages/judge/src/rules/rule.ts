import { clip, type Observation, visible } from "@mcp-trust/core";
import type { Flag } from "../flagging.ts";

export const LEVELS = ["error", "warn", "info"] as const;
export type Level = (typeof LEVELS)[number];

export interface Seen {
  observation: Observation;
  flags: readonly Flag[];
  unstableTools: readonly string[];
}

/** Data plus a pure function. Its id is public: programs filter by it. */
export interface Rule {
  id: string;
  level: Level;
  fix: string;
  source: string;
  owasp: string[];
  /** What is wrong, with the evidence; null when nothing was found. */
  judge(seen: Seen): string | null;
}

export interface Finding extends Omit<Rule, "judge"> {
  message: string;
}

/** The first few names, quoted, for a message. */
export function someNames(names: readonly string[]): string {
  const shown = names.slice(0, 5).map((name) => `"${visible(clip(name, 80))}"`);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}
