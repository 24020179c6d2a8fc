import {
  clip,
  type Evidence,
  type Finding,
  LEVELS,
  type Level,
  type Rule,
  runRule,
  visible,
} from "@mcp-trust/core";
import { type FindingRule, type RuleInfo, someNames } from "./rule.ts";

export type { Finding };

export type Ignored = (id: string, tool: string | null) => boolean;

const EVIDENCE_SHOWN = 5;
const TOOLS_KEPT = 20;

/** Stands in for the result of a rule that threw, which must not look like a pass. */
export const RULE_NOT_CHECKED: RuleInfo = {
  id: "rule_not_checked",
  level: "info",
  title: "One of our rules crashed",
  why: "That is a bug of ours, and says nothing about the server. The other rules were still checked.",
  fix: "None for the server. Report the message to the maintainers of MCP Trust Index.",
  source: "Our own error",
  owasp: [],
};

/** Tools with the same evidence share a sentence. */
function messageOf(evidence: Evidence[]): string {
  const groups = new Map<string, Set<string>>();
  for (const { tool, text } of evidence) {
    const names = groups.get(text) ?? new Set();
    groups.set(text, tool === undefined ? names : names.add(tool));
  }
  const sentences = [...groups].slice(0, EVIDENCE_SHOWN).map(([text, names]) => {
    const sentence = clip(text, 600).replace(/\.?$/, ".");
    return names.size > 0 ? `${someNames([...names])}: ${sentence}` : sentence;
  });
  if (groups.size > EVIDENCE_SHOWN) sentences.push(`And ${groups.size - EVIDENCE_SHOWN} more.`);
  return visible(sentences.join(" "));
}

function findingOf({ id, level: usual, fix, source, owasp: risks }: RuleInfo, evidence: Evidence[]): Finding {
  const level = LEVELS.find((worst) => evidence.some((one) => (one.level ?? usual) === worst)) ?? usual;
  const owasp = risks.filter((risk) => evidence.some((one) => one.owasp?.includes(risk) ?? true));
  const names = [...new Set(evidence.flatMap(({ tool }) => tool ?? []))].slice(0, TOOLS_KEPT);
  const tools = names.length > 0 ? { tools: names.map((name) => clip(name, 200)) } : {};
  return { id, level, message: messageOf(evidence), fix, source, owasp, ...tools };
}

/** One finding for each rule that fails or crashes. Findings cost no points. */
export function findingsOf<Facts>(
  rules: readonly FindingRule<Facts>[],
  facts: Facts,
  ignored?: Ignored,
): Finding[] {
  return rules.flatMap((rule) => {
    const { status, evidence, crashed, level = rule.level, fix = rule.fix } = runRule(rule, facts);
    if (status !== "fail" && !crashed) return [];
    const info = crashed ? RULE_NOT_CHECKED : { ...rule, level, fix };
    const kept = evidence.filter(({ tool = null }) => ![rule.id, info.id].some((id) => ignored?.(id, tool)));
    return kept.length > 0 ? { ...findingOf(info, kept), ...(crashed && { rule: rule.id }) } : [];
  });
}

/** One thing that a rule found, or one that it could not tell. */
export interface Remark {
  id: string;
  level: Level | "unknown";
  message: string;
}

/** For reports that list each piece of evidence apart, and publish no texts about their rules. */
export function remarksOf<Facts>(rules: readonly Rule<Facts>[], facts: Facts): Remark[] {
  return rules.flatMap((rule) => {
    const { status, evidence, crashed, level = rule.level } = runRule(rule, facts);
    if (status !== "fail" && status !== "unknown") return [];
    const { id } = crashed ? RULE_NOT_CHECKED : rule;
    return evidence.map(({ text }) => ({ id, level: status === "fail" ? level : status, message: text }));
  });
}

export function worstFindingsFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export function madeBy(rules: readonly RuleInfo[]): (finding: Finding) => boolean {
  return (finding) => rules.some(({ id }) => id === (finding.rule ?? finding.id));
}

/** Replaces what these rules found before. */
export function withFindings(findings: Finding[], rules: readonly RuleInfo[], fresh: Finding[]): Finding[] {
  const isStale = madeBy(rules);
  return worstFindingsFirst([...findings.filter((finding) => !isStale(finding)), ...fresh]);
}
