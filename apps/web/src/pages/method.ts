import { DAY, formatDuration } from "@mcp-trust/core";
import {
  countsAs,
  FLAG_KINDS,
  FLAG_MEANINGS,
  GRADE_FLOORS,
  GRADES,
  RUBRIC,
  RUBRIC_VERSION,
  SEVERITIES,
  STATES,
} from "@mcp-trust/judge";
import { FRESH_MS, GRADE_LIFETIME_MS, LATELY_DAYS, readState, type Waits } from "@mcp-trust/store";
import { page } from "../html/layout.ts";
import { type Content, type Here, html } from "../html/markup.ts";
import { bullets, gradeMark, intro, section, stateMark, table, tag } from "../html/parts.ts";
import { SEVERITY_WORDS, STATE_WORDS } from "../html/vocabulary.ts";
import { type Route, single } from "../site.ts";

const LIMITS = [
  "It is no security audit. We never call a tool, so we do not know what one does or returns.",
  "It says nothing of who runs the server, or of what they do with your data.",
  "It describes one visit, without credentials. A server can show you something else, or change a minute later.",
  "No flag does not mean no harm: flags match known patterns only, and a careful attacker avoids them.",
  "A server that requires sign-in is not unhealthy. It loses points only because we cannot confirm its handshake.",
];

function rubric(): Content {
  const lines = RUBRIC.map(({ points, share, title, fix }) => [
    html`<span class="points bad">${share && "up to "}−${points}</span>`,
    title,
    fix,
  ]);
  const floors = GRADES.map((grade) => html`<li>${gradeMark(grade)} from ${GRADE_FLOORS[grade]}</li>`);
  return html`<p>Start at 100, subtract every line that applies, stop at 0 and round to a whole number.</p>
${table(["Points", "For", "Fix"], lines)}
<ul class="legend">${floors}</ul>
<p>An A also needs a live server, valid TLS with over 30 days left, no flag, and a median latency of at most 800 ms.
Otherwise it is a B, and the report says why. Latency is connection set-up plus the handshake request.</p>`;
}

function howOften({ settings }: Here, waits: Waits | null): Content {
  const floor = `An endpoint is probed at most once every ${formatDuration(settings.intervalMs)}.`;
  const isBehind = waits?.roundMs
    ? `That is more often than we can politely manage: one probe of each takes about ${formatDuration(waits.roundMs)}. So endpoints that are new or changed lately go first.`
    : "When we cannot keep up with that, endpoints that are new or changed lately go first.";
  const measured = [
    waits?.changedMs &&
      `One that changed in the last ${LATELY_DAYS} days is probed about every ${formatDuration(waits.changedMs)}.`,
    waits?.unchangedMs &&
      `One that has not changed lately is probed about every ${formatDuration(waits.unchangedMs)}.`,
    waits?.longestMs &&
      `The longest wait is about ${formatDuration(waits.longestMs)}, apart from endpoints that keep failing.`,
  ].filter(Boolean);
  return html`<p>${floor} ${isBehind} A change shows here only after the next probe.</p>
${measured.length > 0 ? bullets(measured) : html`<p>The real waits are shown once endpoints have been probed twice.</p>`}`;
}

function states(graceDays: number): Content {
  const rows = STATES.map((state) => [
    stateMark(state),
    STATE_WORDS[state].meaning,
    countsAs(state) ?? "nothing",
  ]);
  return html`${table(["State", "When", "A round counts as"], rows)}
<p>A round that measures nothing changes no grade. A grade turns grey after ${FRESH_MS / DAY + graceDays} days, and is withdrawn
after ${GRADE_LIFETIME_MS / DAY + graceDays}.${graceDays > 0 && " These times follow how long a round took when the grade was given."}</p>`;
}

function content(here: Here, waits: Waits | null): Content {
  const { root } = here;
  const flags = FLAG_KINDS.map((kind) => [
    html`<b>${FLAG_MEANINGS[kind].title}</b>`,
    FLAG_MEANINGS[kind].meaning,
  ]);
  const severities = SEVERITIES.map((one) => [tag(SEVERITY_WORDS[one]), SEVERITY_WORDS[one].meaning]);
  const lead = html`<a href="${root}bot/">Our bot</a> completes the handshake and reads the tool list. A grade follows
from that by fixed rules, and each report holds all that is needed to compute it again.
Other <a href="${root}rules/">findings</a> cost no points.`;
  return html`<div class="reading">${intro("Method", lead)}
${section("limits", "What a grade does not mean", bullets(LIMITS))}
${section("rubric", `The rubric, version ${RUBRIC_VERSION}`, rubric())}
${section("how-often", "How often we look", howOften(here, waits))}
${section("states", "States", states(waits?.graceDays ?? 0))}
${section("flags", "Flags", table(["Kind, counted once each", "What a pattern suggests"], flags))}
${section("severity", "How changes are ranked", table(["Severity", "When"], severities))}</div>`;
}

export const methodRoute: Route = single("method/", async (site) => {
  const waits = await readState(site.db, "waits");
  return page(site, "method/", { title: "Method", section: "method/" }, (here) => content(here, waits));
});
