import { plural } from "@mcp-trust/core";
import { moment, type Present, proofPlaces } from "@mcp-trust/optout";
import { isOpen, type OptOutRequest } from "@mcp-trust/store/optout";
import { layout } from "../html/layout.ts";
import { html, line, type Markup } from "../html/markup.ts";
import { copyable } from "../html/parts.ts";

export interface FormState {
  optedOutHosts: number;
  /** Where requests by mail go. */
  contact: string | null;
  typed?: string;
  direction?: OptOutRequest["direction"];
  problem?: string;
}

/** Every opt-out page is one level under /trust/. */
export function framed(title: string, content: Markup): string {
  return layout(
    "../",
    { title },
    html`<div class="reading request"><h1 class="intro">${title}</h1>${content}</div>`,
  );
}

function byMail(contact: string | null): Markup | null {
  const address = contact?.includes("://") ? null : contact?.replace(/^mailto:/, "");
  if (!address) return null;
  return html`<h2>By mail</h2>
<p>Mail the endpoint's URL to <a href="mailto:${address}">${address}</a>, and it leaves the index within 48 hours.</p>
<h2>With a token</h2>`;
}

export function formPage({ optedOutHosts, contact, typed = "", direction, problem }: FormState): string {
  const choice = (value: string, label: string, isChosen: boolean): Markup =>
    html`<p><label><input type="radio" name="direction" value="${value}" ${isChosen ? "checked" : ""}> ${label}</label></p>`;
  return framed(
    "Opt out",
    html`<p>A host that opts out gets no more probes, and its reports and measurements are deleted.
${plural(optedOutHosts, "host")} ${optedOutHosts === 1 ? "has" : "have"} opted out; we do not say which.</p>
${byMail(contact)}
<p>This form gives you a token to publish in DNS or in a file on the host. Nothing changes until we find it there.</p>
${problem && html`<p role="alert"><strong>${problem}</strong></p>`}
<form method="post" action="./">
<p><label for="target">Endpoint URL or host</label>
<input id="target" name="target" value="${typed}" required maxlength="2000" size="40" spellcheck="false" autocapitalize="off"></p>
<fieldset>
<legend>What should happen</legend>
${choice("out", "Exclude the whole host and delete its data", direction !== "in")}
${choice("in", "List it again", direction === "in")}
</fieldset>
<p><button>Get a token</button></p>
</form>`,
  );
}

const PURPOSES = {
  out: { title: "Your opt-out request", goal: "the whole host excluded and its data deleted at once" },
  in: { title: "Your request to be listed again", goal: "the host listed again" },
  note: { title: "Your note on a report", goal: "the report changed" },
  retry: { title: "Your request for the usual pace", goal: "the host's back-off lifted" },
};

function nextSteps(request: OptOutRequest): Markup {
  const { id, direction, token, lookAt, lookedAt, lookResult } = request;
  const { record, file } = proofPlaces(request);
  return html`${copyable(`To have ${PURPOSES[direction].goal}, publish this token`, token)}
<ul>
<li>in a DNS TXT record at <code>${record}</code>, or</li>
<li>as a line of the file <code>${file}</code>. Press “Look now” once it is there.</li>
</ul>
${lookedAt && lookResult && html`<p class="notice">We looked on ${moment(lookedAt)}. ${lookResult}</p>`}
<p>The next look is on ${moment(lookAt)}; reload this page after that.</p>
<form method="post">
<input type="hidden" name="id" value="${id}">
<p><button name="action" value="look">Look now</button>
<button class="minor" name="action" value="withdraw">Withdraw this request</button></p>
</form>`;
}

interface Shown {
  request: OptOutRequest;
  present: Present;
}

function urlList(urls: string[]): Markup | false {
  return (
    urls.length > 0 && html`<ul>${urls.map((url) => html`<li><code>${line(url, 500)}</code></li>`)}</ul>`
  );
}

function section({ request, present }: Shown): Markup {
  const { host, reach, direction, note, urls } = request;
  const isByUrl = direction === "note" || (reach === "urls" && present.urls.length === 0);
  return html`<section>
<h2>${host}</h2>
${isByUrl && urlList(urls.map(({ url }) => url))}
${note && html`<blockquote class="quoted" dir="auto">${line(note, 5000)}</blockquote>`}
${note === "" && html`<p>This takes the note off the report.</p>`}
<p>${present.sentence}</p>
${urlList(present.urls)}
${isOpen(request) && nextSteps(request)}
</section>`;
}

export function requestPage(shown: Shown[]): string {
  return framed(
    PURPOSES[shown[0]?.request.direction ?? "out"].title,
    html`${shown.map(section)}
<p>Keep this page's address to yourself: whoever has it can withdraw the request. <a href="./">Start another</a></p>`,
  );
}

export function problemPage(title: string, advice: string): string {
  return framed(title, html`<p>${advice}</p><p><a href="./">Back to the opt-out page</a></p>`);
}
