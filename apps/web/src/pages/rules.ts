import { OWASP_TITLES, RULES } from "@mcp-trust/judge";
import { page } from "../html/layout.ts";
import { type Content, html, sentence } from "../html/markup.ts";
import { facts, intro, section } from "../html/parts.ts";
import { type Route, single } from "../site.ts";

function entry({ id, level, title, why, fix, source, owasp }: (typeof RULES)[number]): Content {
  return html`<h3 id="${id}">${sentence(title)}</h3>
${facts({
  Id: html`<code>${id}</code>`,
  Level: level,
  Why: sentence(why),
  Fix: sentence(fix),
  Source: source,
  OWASP: owasp.map((risk) => `${risk} ${OWASP_TITLES[risk] ?? ""}`).join("; ") || null,
})}`;
}

function content(): Content {
  const lead = html`What a report, or <code>mcp-trust check</code>, can find. Findings cost no points.`;
  const topics = [...new Set(RULES.map(({ topic }) => topic))].map((topic, at) =>
    section(`topic-${at + 1}`, topic, RULES.filter((rule) => rule.topic === topic).map(entry)),
  );
  return html`<div class="reading">${intro("Rules", lead)}${topics}</div>`;
}

export const rulesRoute: Route = single("rules/", async (site) =>
  page(site, "rules/", { title: "Rules", section: "method/" }, content),
);
