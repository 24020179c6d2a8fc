import { shellWord } from "@mcp-trust/core";
import { history } from "../html/changes.ts";
import { disputeLink } from "../html/disputes.ts";
import { flagSection } from "../html/flags.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html } from "../html/markup.ts";
import { absolute, badgeToCopy, copyable, quiet, section } from "../html/parts.ts";
import { paths } from "../paths.ts";
import type { Document, Site } from "../site.ts";
import { toolTimeline } from "../versions/timeline.ts";
import { connection, listings } from "./details.ts";
import { operatorNote, whatToDoIfWrong } from "./operator.ts";
import { blindSpots, deductions, findings, unmeasured } from "./reasons.ts";
import { serverCard } from "./server-card.ts";
import { summary } from "./summary.ts";
import { tools } from "./tools.ts";
import { trends } from "./trends.ts";
import type { ReportView } from "./view.ts";

export const EVENTS_SHOWN = 20;

function reuse(here: Here, { row, report }: ReportView): Content {
  const file = `${row.id}.json`;
  const badgeAndFeed =
    !here.isSlim &&
    html`${badgeToCopy(here, paths.endpointBadge(row.id), paths.endpoint(row.id))}
${copyable("Feed of its changes", absolute(here, paths.endpointFeed(row.id)))}`;
  return html`${badgeAndFeed}
${report.grade && copyable("Recompute the grade offline, from the JSON report", `mcp-trust check ${file}`)}
${row.problem === null && copyable("Probe it yourself", `mcp-trust check ${shellWord(row.url)}`)}
<p><a href="${here.root}${paths.report(row.id)}" download="${file}">Download the JSON report</a></p>`;
}

function changes(here: Here, { row, events }: ReportView): Content {
  const older = here.isExport ? "changes/" : `changes/?endpoint=${row.id}`;
  const more =
    events.length === EVENTS_SHOWN && quiet(html`<a href="${here.root}${older}">Older changes</a>`);
  return [history(here, events), more];
}

export function reportPage(site: Site, subject: ReportView): Document {
  const { row, report } = subject;
  return page(
    site,
    paths.endpoint(row.id),
    { title: row.url, feed: paths.endpointFeed(row.id) },
    (here) => html`${summary(here, subject)}
<div class="columns"><div>
${unmeasured(subject)}
${deductions(here, subject)}
${flagSection(report.flagMatches, (flag) => disputeLink(here, paths.endpoint(row.id), flag))}
${operatorNote(here, subject)}
${findings(subject)}
${blindSpots(subject)}
${section("changes", "Changes", changes(here, subject))}
${toolTimeline(here, report)}
${trends(subject)}
${tools(subject)}
${serverCard(here, subject)}
</div><div class="side">
${connection(subject)}
${listings(here, subject)}
${section("reuse", "Use this report", reuse(here, subject))}
${whatToDoIfWrong(here, subject)}
</div></div>`,
  );
}
