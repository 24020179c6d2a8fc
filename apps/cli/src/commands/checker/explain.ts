import { CARD_RULES } from "@mcp-trust/card";
import { UsageError } from "@mcp-trust/core";
import { FLAG_KINDS, FLAG_MEANINGS, OWASP_TITLES, RUBRIC, RULES } from "@mcp-trust/judge";
import { LEVEL_WORDS } from "../../formats/card.ts";

type ExplainedRule = (typeof RULES)[number];

function factsOf({ why, fix, source, owasp }: ExplainedRule): [string, string][] {
  const risks = owasp.map((id) => `${id} ${OWASP_TITLES[id]}`).join("; ");
  return Object.entries({ Why: why, Fix: fix, Source: source, ...(risks && { OWASP: risks }) });
}

function byTopic(render: (topic: string, rules: ExplainedRule[]) => string): string {
  const topics = [...new Set(RULES.map(({ topic }) => topic))];
  const rulesOf = (topic: string): ExplainedRule[] => RULES.filter((rule) => rule.topic === topic);
  return topics.map((topic) => render(topic, rulesOf(topic))).join("\n\n");
}

function cardTable(): string {
  const head = ["| Id | Level | Passes when | Fix | Source |", "| --- | --- | --- | --- | --- |"];
  const rows = CARD_RULES.map(
    ({ id, level, title, fix, spec }) =>
      `| \`${id}\` | ${LEVEL_WORDS[level]} | ${title} | ${fix} | [${spec.label}](${spec.url}) |`,
  );
  return [...head, ...rows].join("\n");
}

/** docs/rules.md, which a test keeps current. */
function rulesPage(): string {
  const entry = (rule: ExplainedRule): string => {
    const facts = factsOf(rule).map(([label, text]) => `- ${label}: ${text}`);
    return `### ${rule.id}\n\n**${rule.level}**: ${rule.title}\n\n${facts.join("\n")}`;
  };
  return [
    "# Rules",
    "Each finding of `mcp-trust check` and of the index comes from one of these rules. An `error` is a broken " +
      "MUST in the handshake or the tools, and fails a check. Findings cost no points. OWASP ids are those of " +
      "the OWASP MCP Top 10 (2025, beta).",
    "This page is generated: `node dist/mcp-trust.js explain --page > docs/rules.md`.",
    byTopic((topic, rules) => [`## ${topic}`, ...rules.map(entry)].join("\n\n")),
    "## Server Cards and catalogs",
    "The rules of [`mcp-trust card`](cards.md). `transport.origin-403` is a MUST for a server on loopback.",
    cardTable(),
  ].join("\n\n");
}

function described(heading: string, facts: [string, string][]): string {
  return [heading, "", ...facts.map(([label, text]) => `${label.padEnd(6)}  ${text}`)].join("\n");
}

function explanation(id: string): string {
  const rule = RULES.find((one) => one.id === id);
  if (rule) return described(`${rule.id} (${rule.level}): ${rule.title}`, factsOf(rule));
  const card = CARD_RULES.find((one) => one.id.replaceAll("-", "_") === id);
  if (card) {
    const facts = { Fix: card.fix, Source: `${card.spec.label}, ${card.spec.url}` };
    return described(`${card.id} (${LEVEL_WORDS[card.level]}): ${card.title}`, Object.entries(facts));
  }
  const line = RUBRIC.find((one) => one.id === id);
  const kind = FLAG_KINDS.find((one) => one === id);
  if (!line) throw new UsageError(`there is no rule "${id}". Run mcp-trust explain for the list`);
  const facts = { ...(kind && { Why: FLAG_MEANINGS[kind].meaning }), Fix: line.fix };
  return described(`${line.id} (up to ${line.points} points): ${line.title}`, Object.entries(facts));
}

export function explain(id: string | undefined, { page }: { page?: boolean }): void {
  const row = ({ level, id, title }: Record<"level" | "id" | "title", string>): string =>
    `  ${level.padEnd(6)}  ${id.padEnd(29)}  ${title}`;
  const list = (topic: string, rules: readonly Parameters<typeof row>[0][]): string =>
    [topic, ...rules.map(row)].join("\n");
  if (page) console.log(rulesPage().replaceAll("$", "\\$"));
  else if (id === undefined)
    console.log(`${byTopic(list)}\n\n${list("Server Cards and catalogs", CARD_RULES)}`);
  else console.log(explanation(id.toLowerCase().replaceAll("-", "_")));
}
