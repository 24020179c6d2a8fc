import { DAY, MINUTE, plural } from "@mcp-trust/core";
import { countsAs, type Round, SEVERITIES, wholePoints } from "@mcp-trust/judge";
import { FRESH_MS, nextProbeAt, type StoredEvent } from "@mcp-trust/store";
import { isFresh } from "../feeds/badge.ts";
import type { Report } from "../feeds/shapes.ts";
import { capabilityTags } from "../html/capabilities.ts";
import { eventTag, feedLink } from "../html/changes.ts";
import { type Content, type Here, html, line, type Markup, sentence, utc, when } from "../html/markup.ts";
import { facts, gradeMark, stateMark } from "../html/parts.ts";
import { paths } from "../paths.ts";
import { linkTo } from "../slim.ts";
import type { ReportView } from "./view.ts";

function nextProbe(here: Here, { row }: ReportView): Content {
  const due = nextProbeAt(row, here.settings);
  if (!due) return row.probeable ? "None: this index probes only a sample" : "None is planned";
  if (row.attemptedAt.getTime() === 0) return "Due now";
  if (!here.isExport && due <= here.now) return "Due now";
  return html`Due ${when(here, due)}${row.backedOff && ", later than usual after many failures"}`;
}

function firstFailure({ history, state }: Report): Content {
  if (countsAs(state) !== "failure") return null;
  const earlier = history.slice(0, -1).flatMap((round) => countsAs(round.state) ?? []);
  const good = earlier.length - 1 - earlier.lastIndexOf("failure");
  return (
    good > 0 && `This is the first failure after ${plural(good, "good round")}. It may be a passing fault.`
  );
}

function cautions(here: Here, { report, row }: ReportView): Content[] {
  const { leftRegistryAt, historyErasedAt, grade, gradedAt, state } = report;
  return [
    leftRegistryAt && `It left the registry on ${utc(leftRegistryAt)}, and is no longer probed.`,
    historyErasedAt && `Its earlier history was erased on ${utc(historyErasedAt)}, after an opt-out.`,
    firstFailure(report),
    grade && state === "unknown" && "The last round measured nothing, so the grade is from an earlier one.",
    grade &&
      !isFresh(report, row.graceDays, here.now) &&
      `The grade is over ${row.graceDays === 0 ? "three" : FRESH_MS / DAY + row.graceDays} days old.`,
    !grade && gradedAt && `Its last grade, from ${utc(gradedAt)}, was withdrawn for its age.`,
  ];
}

function why({ grade, state, deductions, shortOfA }: Report): Content {
  if (grade === null) return "No grade: we have no recent measurement.";
  const isGate = countsAs(state) === "success" && state !== "live";
  const reasons = deductions
    .toSorted((a, b) => b.points - a.points)
    .map(({ id, title, points }) => {
      const words = isGate && id === "no_confirmed_handshake" ? "Its tools are behind a gate" : title;
      return html`<div><span class="points ${isGate ? "none" : "bad"}">−${wholePoints(points)}</span> ${words}</div>`;
    });
  if (reasons.length === 0) return line(shortOfA[0] ?? "No points lost", 600);
  return [reasons.slice(0, 3), reasons.length > 3 && html`<a href="#why">and ${reasons.length - 3} more</a>`];
}

/** The events of the last round that had any, worst first. A round's events are written within moments. */
function lastChanges(events: StoredEvent[], rounds: Pick<Round, "at">[]): StoredEvent[] {
  // A moved grade is the effect of a change, and would hide it.
  const causes = events.filter(({ kind }) => kind !== "grade");
  const newest = causes[0]?.at.getTime();
  if (newest === undefined) return events.slice(0, 1);
  const starts = rounds.map(({ at }) => Date.parse(at)).filter((start) => start <= newest);
  const since = Math.max(newest - MINUTE, ...starts);
  return causes
    .filter(({ at }) => at.getTime() >= since)
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function lastChange(here: Here, { events, report }: ReportView): Content {
  const [event, ...others] = lastChanges(events, report.history);
  if (!event) return "None seen";
  const more =
    others.length > 0 &&
    html` <small>That round had <a href="#changes">${plural(others.length, "other change")}</a>.</small>`;
  return html`${eventTag(event)}
<a href="${here.root}${linkTo.event(here, event)}">${sentence(event.sentence, 160)}</a>, ${when(here, event.at)}${more}`;
}

function related({ root }: Here, { row, operator, sharesTools }: ReportView): Content {
  const hash = sharesTools && row.toolsHash;
  if (!hash && !operator) return null;
  return html`${hash && html`<div><a href="${root}${paths.sameTools(hash)}">Endpoints with the same tools</a></div>`}
${operator && html`<div><a href="${root}${paths.operator(operator)}">All hosts of ${line(operator, 80)}</a></div>`}`;
}

/** What grade, why, how fresh, and what changed. */
export function summary(here: Here, subject: ReportView): Markup {
  const { host, url, grade, score, gradedAt, checkedAt, state, reason, listings } = subject.report;
  // Anyone can list this URL, so only its operator's own title may head the page.
  const title = listings.find((one) => one.namespaceMatches && one.status !== "deleted")?.title;
  const age = grade && gradedAt ? html`graded ${when(here, gradedAt)}` : "not graded";
  return html`<div class="summary">
<div class="verdict">${gradeMark(grade, isFresh(subject.report, subject.row.graceDays, here.now))}
<p>${score !== null && html`<b>${score}</b> / 100`}<small>${age}</small></p></div>
<div><p class="kicker">Endpoint${host && html` on <a href="${here.root}${linkTo.host(here, host)}">${line(host, 80)}</a>`}</p>
<h1>${line(title || host || url, 80)}</h1>
<p class="address"><code>${line(url, 500)}</code></p>
${facts({
  State: html`${stateMark(state)} <small>${line(reason, 600)}</small>`,
  Why: why(subject.report),
  "Its tools": capabilityTags(subject.report.capabilities),
  "Last change": lastChange(here, subject),
  Checked: checkedAt && when(here, checkedAt),
  "Next probe": nextProbe(here, subject),
  Related: !here.isSlim && related(here, subject),
  Follow: !here.isSlim && feedLink(here, paths.endpointFeed(subject.row.id), "endpoint"),
})}</div></div>
${cautions(here, subject).map((caution) => caution && html`<p class="notice">${caution}</p>`)}`;
}
