import {
  asObject,
  asString,
  clip,
  type Finding,
  type Found,
  failIf,
  type Json,
  notApplicable,
  type Observation,
  type Outcome,
  type Rule,
  unknown,
} from "@mcp-trust/core";
import type { Flag } from "../flags/flagging.ts";
import type { Standing } from "../grading/state.ts";

/** One round. */
export interface Seen extends Standing {
  observation: Observation;
  flags: readonly Flag[];
  unstableTools: readonly string[];
  /** Pointers into a tool's metadata. */
  unstableFields?: readonly string[];
  /** Which of `tools`, `metadata` and `instructions` go back and forth between two versions. */
  alternating?: readonly string[];
  excusePlainHttp: boolean;
}

/** A tool list, and what little of the handshake decides how it is read. */
export interface Definitions {
  tools: readonly Json[];
  protocolVersion: string | null;
  serverName: string | null;
  /** False when the list was cut short. */
  complete: boolean;
}

/** What is published about a rule of `check` and the index. */
export interface RuleInfo extends Pick<Finding, "id" | "level" | "fix" | "source" | "owasp"> {
  title: string;
  why: string;
}

export type FindingRule<Facts> = Rule<Facts> & RuleInfo;

const NAMES_SHOWN = 5;

export function quoted(text: string): string {
  return `"${clip(text, 120)}"`;
}

/** The first few names, quoted, for a message. */
export function someNames(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map(quoted);
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

export function nameOf(tool: Json): string {
  return asString(asObject(tool).name) ?? "";
}

/** Makes a rule's function from one that looks at the whole list. Tools that were not read prove nothing. */
export function ofTools(find: (list: Definitions) => Found | Found[]) {
  return (list: Definitions): Outcome => {
    if (!list.complete) return failIf(find(list), unknown("The tool list was cut short."));
    return list.tools.length > 0 ? failIf(find(list)) : notApplicable("It lists no tools.");
  };
}

/** The same from one that looks at a single tool. */
export function eachTool(find: (tool: Json, list: Definitions) => string | null | undefined | false) {
  return ofTools((list) =>
    list.tools.map((tool, at) => {
      const text = find(tool, list);
      return text && { tool: nameOf(tool) || `#${at + 1}`, text };
    }),
  );
}
