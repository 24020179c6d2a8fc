import { adviceFor, countsAs, type Finding, GRADE_FLOORS, wholePoints } from "@mcp-trust/judge";
import { fixLine } from "../html/advice.ts";
import { type Content, type Here, html, line, outsideLink } from "../html/markup.ts";
import { bullets, quiet, section, tag } from "../html/parts.ts";
import { LEVEL_WORDS } from "../html/vocabulary.ts";
import type { ReportView } from "./view.ts";

export function deductions({ root }: Here, { report }: ReportView): Content {
  const { grade, score, shortOfA, rubricVersion, state } = report;
  if (grade === null || score === null) return null;
  const cards = report.deductions.map(({ id, points, title, evidence, fix }) => {
    const isGate = id === "no_confirmed_handshake" && countsAs(state) === "success";
    return html`<li><h3><span class="points ${isGate ? "gated" : "bad"}">−${wholePoints(points)}</span> ${title}</h3>
<p>${line(evidence, 1000)}${isGate && " That is no fault: we only cannot confirm what is behind it."}</p>
${fixLine(fix)}</li>`;
  });
  const lacking = [
    score < GRADE_FLOORS.A && `An A needs ${GRADE_FLOORS.A} points, which is ${GRADE_FLOORS.A - score} more.`,
    ...shortOfA.map((need) => line(need, 600)),
  ];
  return section(
    "why",
    `Why ${/[AF]/.test(grade) ? "an" : "a"} ${grade}`,
    html`${cards.length > 0 ? html`<ul class="boxes">${cards}</ul>` : html`<p>No line of the rubric applies.</p>`}
${grade !== "A" && html`<h3>Between it and an A</h3>${bullets(lacking)}`}
${quiet(html`Scored from 100 by <a href="${root}method/#rubric">rubric version ${rubricVersion}</a>.`)}`,
  );
}

/** A round that does not count has no deduction to carry its advice. */
export function unmeasured({ report: { state, reason }, measured }: ReportView): Content {
  const fix = countsAs(state) === null && measured && fixLine(adviceFor(measured.observation) ?? undefined);
  if (!fix) return null;
  const card = html`<ul class="boxes"><li><p>${line(reason, 600)}</p>${fix}</li></ul>`;
  return section("unmeasured", "Why it was not measured", card);
}

function findingCard({ id, level, message, fix, source, owasp }: Finding): Content {
  return html`<li><p>${tag(LEVEL_WORDS[level])} ${line(message, 1000)}</p>${fixLine(fix)}
${quiet(html`<code>${id}</code> · ${outsideLink(source)}${owasp.length > 0 && ` · OWASP ${owasp.join(", ")}`}`)}</li>`;
}

export function findings({ report }: ReportView): Content {
  if (report.findings.length === 0) return null;
  const cards = html`<ul class="boxes">${report.findings.map(findingCard)}</ul>`;
  return section("findings", "Findings", [quiet("These cost no points of their own."), cards]);
}

export function blindSpots({ report: { state, reason }, measured }: ReportView): Content {
  const { list, handshake } = measured?.observation ?? {};
  const unseen = [
    countsAs(state) === null && `Anything, in this round. ${line(reason, 600)}`,
    state === "auth_required" &&
      "Anything behind its sign-in, or even that it speaks MCP. We send no credentials.",
    state === "payment_required" && "Anything behind its paywall, or even that it speaks MCP. We never pay.",
    countsAs(state) === "failure" && !list && `Its present tools${handshake ? "" : " and instructions"}.`,
    list && !list.complete && "The end of its tool list, which was cut short.",
    "What its tools do or return. We never call one.",
    list && "Poisoned text in words that our patterns do not know. No flag is no clearance.",
    "What it shows to signed-in users or other clients, and how it treats their data.",
  ];
  return section("unseen", "What we could not see", bullets(unseen));
}
