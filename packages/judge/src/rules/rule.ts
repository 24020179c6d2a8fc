import { asObject, asString, clip, type Json, type Observation, visible } from "@mcp-trust/core";
import type { Flag } from "../flags/flagging.ts";
import type { Standing } from "../grading/state.ts";

export const LEVELS = ["error", "warn", "info"] as const;
export type Level = (typeof LEVELS)[number];

/** One round. */
export interface Seen extends Standing {
  observation: Observation;
  flags: readonly Flag[];
  unstableTools: readonly string[];
  excusePlainHttp: boolean;
}

/** A tool list, and what little of the handshake decides how it is read. */
export interface Definitions {
  tools: readonly Json[];
  protocolVersion: string | null;
  serverName: string | null;
}

/** Its id is public: programs filter by it. */
export interface RuleInfo {
  id: string;
  level: Level;
  title: string;
  why: string;
  fix: string;
  source: string;
  owasp: string[];
}

/** Evidence about one tool, or with `tool: null` about the server. It may quote the server. */
export interface Hit {
  tool: string | null;
  evidence: string;
  /** Narrows the rule's own ids to those that apply here. */
  owasp?: string[];
}

/** Data plus a pure function. A string is one piece of evidence about the server. */
export interface Rule<Input> extends RuleInfo {
  judge(input: Input): Hit[] | string | null;
}

export interface Finding extends Omit<RuleInfo, "title" | "why"> {
  message: string;
  /** The first few tools that it is about. */
  tools?: string[];
}

export type Ignored = (id: string, tool: string | null) => boolean;

const NAMES_SHOWN = 5;
const EVIDENCE_SHOWN = 5;
const TOOLS_KEPT = 20;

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

/** Makes a rule's function from one that looks at a single tool. */
export function eachTool(judge: (tool: Json, list: Definitions) => string | null | undefined | false) {
  return (list: Definitions): Hit[] =>
    list.tools.flatMap((tool, at) => {
      const evidence = judge(tool, list);
      return evidence ? [{ tool: nameOf(tool) || `#${at + 1}`, evidence }] : [];
    });
}

/** Tools with the same evidence share a sentence. */
function messageOf(hits: Hit[]): string {
  const groups = new Map<string, Set<string>>();
  for (const { tool, evidence } of hits) {
    const names = groups.get(evidence) ?? new Set();
    groups.set(evidence, tool === null ? names : names.add(tool));
  }
  const sentences = [...groups].slice(0, EVIDENCE_SHOWN).map(([evidence, names]) => {
    const sentence = clip(evidence, 600).replace(/\.?$/, ".");
    return names.size > 0 ? `${someNames([...names])}: ${sentence}` : sentence;
  });
  if (groups.size > EVIDENCE_SHOWN) sentences.push(`And ${groups.size - EVIDENCE_SHOWN} more.`);
  return visible(sentences.join(" "));
}

/** At most one finding a rule. Findings cost no points. */
export function findingsOf<Input>(rules: readonly Rule<Input>[], input: Input, ignored?: Ignored): Finding[] {
  return rules.flatMap((rule) => {
    const found = rule.judge(input);
    if (found === null) return [];
    const { id, level, fix, source } = rule;
    const all: Hit[] = typeof found === "string" ? [{ tool: null, evidence: found }] : found;
    const hits = all.filter(({ tool }) => !ignored?.(id, tool));
    if (hits.length === 0) return [];
    const owasp = rule.owasp.filter((risk) => hits.some((hit) => hit.owasp?.includes(risk) ?? true));
    const names = [...new Set(hits.flatMap(({ tool }) => tool ?? []))].slice(0, TOOLS_KEPT);
    const tools = names.length > 0 ? { tools: names.map((name) => clip(name, 200)) } : {};
    return [{ id, level, message: messageOf(hits), fix, source, owasp, ...tools }];
  });
}

export function worstFindingsFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export function madeBy(rules: readonly RuleInfo[]): (finding: Finding) => boolean {
  return ({ id }) => rules.some((rule) => rule.id === id);
}

/** Replaces what these rules found before. */
export function withFindings(findings: Finding[], rules: readonly RuleInfo[], fresh: Finding[]): Finding[] {
  const isStale = madeBy(rules);
  return worstFindingsFirst([...findings.filter((finding) => !isStale(finding)), ...fresh]);
}
