import type { CheckResult, DiscoveryReport } from "@mcp-trust/card";
import { plural, shellWord } from "@mcp-trust/core";
import { fixLine } from "../html/advice.ts";
import { type Content, type Here, html, line, outsideLink, when } from "../html/markup.ts";
import { bullets, copyable, facts, quiet, section, tag } from "../html/parts.ts";
import type { ReportView } from "./view.ts";

const LEVEL_WORDS = {
  must: { label: "MUST", tone: "bad" },
  should: { label: "SHOULD", tone: "warn" },
  info: { label: "Note", tone: "none" },
} as const;

function fault({ id, level, title, detail, fix, spec, subject }: CheckResult): Content {
  return html`<li><p>${tag(LEVEL_WORDS[level])} Not met: ${title}. Seen: ${line(detail, 1200)}</p>
${fixLine(fix)}
${quiet(html`<code>${id}</code> · <a href="${spec.url}">${spec.label}</a>${subject && ` · ${line(subject, 120)}`}`)}</li>`;
}

function folded(label: string, results: CheckResult[]): Content {
  const items = results.map(({ id, detail }) => html`<code>${id}</code> ${line(detail, 400)}`);
  const summary = `${plural(results.length, "rule")} ${label}`;
  return results.length > 0 && html`<details><summary>${summary}</summary>${bullets(items)}</details>`;
}

/** Failures first, then notes, with the rest folded. */
export function cardResults({ results, cards, notChecked }: DiscoveryReport): Content {
  const levels = Object.keys(LEVEL_WORDS);
  const faults = results
    .filter(({ fix }) => fix !== undefined)
    .sort((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
  const having = (status: string): CheckResult[] =>
    results.filter((one) => one.status === status && !one.noted);
  const claims = cards.map(({ url, name, version }) =>
    facts({
      "Calls itself": line([name, version].filter(Boolean).join(" "), 120),
      "Found at": url ? outsideLink(url) : "Inline in the catalog",
    }),
  );
  return html`${claims}${faults.length > 0 && html`<ul class="boxes">${faults.map(fault)}</ul>`}
${notChecked.map((what) => quiet(`Not checked: ${line(what)}.`))}
${folded("passed", having("pass"))}${folded("skipped", having("skip"))}`;
}

export function serverCard(here: Here, { row, serverCard: audit, measured }: ReportView): Content {
  if (!measured) return null;
  const without =
    row.serverCard === "none" ? "No server card found." : "We could not tell whether it has one.";
  const lead = audit ? html`${audit.report.summary}. Audited ${when(here, audit.checkedAt)}.` : without;
  return section("server-card", "Server Card", [
    html`<p>${lead}</p>`,
    audit && cardResults(audit.report),
    quiet("A card is optional, and costs no points."),
    copyable(
      "Every rule, with the ones that the index skips",
      `mcp-trust card ${shellWord(row.url)} --transport`,
    ),
  ]);
}
