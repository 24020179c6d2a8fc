import { NOTE_LENGTH } from "@mcp-trust/optout";
import { html, line } from "../html/markup.ts";
import { paths } from "../paths.ts";
import { framed } from "./pages.ts";

export interface ReportForm {
  id: string;
  url: string;
  note: string;
  problem?: string;
}

export function reportFormPage({ id, url, note, problem }: ReportForm): string {
  return framed(
    "For the operator",
    html`<p>This is about <a href="../${paths.endpoint(id)}">the report</a> of <code>${line(url, 500)}</code>.
Each form gives you a token to publish in DNS or in a file on the host. Nothing changes until we find it there.</p>
${problem && html`<p class="notice" role="alert">${problem}</p>`}
<section><h2>Add a note</h2>
<form method="post">
<p><label for="note">Up to ${NOTE_LENGTH} characters of plain text, shown on the report as your own words.
Leave it empty to take your note down.</label></p>
<textarea id="note" name="note" rows="5" maxlength="${NOTE_LENGTH}">${note}</textarea>
<p><button name="direction" value="note">Get a token for the note</button></p>
</form></section>
<section><h2>After a fix</h2>
<p>An endpoint that keeps failing is probed less often. This brings all of the host's endpoints back to
<a href="../bot/#pace">the usual pace</a>. None is probed sooner than that allows.</p>
<form method="post"><p><button name="direction" value="retry">Get a token for the usual pace</button></p></form>
</section>`,
  );
}
