import { disputeLink } from "../html/disputes.ts";
import { type Content, type Here, html, line, when } from "../html/markup.ts";
import { bullets, quiet, section } from "../html/parts.ts";
import { paths } from "../paths.ts";
import type { ReportView } from "./view.ts";

export function operatorNote(here: Here, { note }: ReportView): Content {
  if (!note) return null;
  return section("note", "Note from the operator", [
    html`<blockquote class="quoted" dir="auto">${line(note.text, 5000)}</blockquote>`,
    quiet(html`Added ${when(here, note.provenAt)} by someone who proved control of the host.
We have not checked it, and it does not affect the grade.`),
  ]);
}

/** The contact address is left out on purpose: mail to it is read as an opt-out. */
export function whatToDoIfWrong(here: Here, { row }: ReportView): Content {
  const dispute =
    disputeLink(here, paths.endpoint(row.id)) ??
    "Open a “Wrong verdict” issue in the MCP Trust Index repository";
  const form = here.isExport
    ? "An operator's note needs a form, which this static copy lacks."
    : html`If you run this server, <a href="${here.root}optout/report?id=${row.id}">add a note, or tell us of a fix</a>.`;
  return section(
    "dispute",
    "Is something wrong?",
    bullets([
      html`${dispute}, and attach the JSON report. A flag on honest text can be waived, with a public reason.`,
      row.host && form,
      html`To have it taken out of the index, <a href="${here.root}bot/#opt-out">opt out</a>.`,
    ]),
  );
}
