import { plural } from "@mcp-trust/core";
import { moment, outlookOf, proofPlaces } from "@mcp-trust/optout";
import { isOpen, type OptOutRequest } from "@mcp-trust/store/optout";
import { layout } from "../html/layout.ts";
import { html, type Markup } from "../html/markup.ts";

export interface FormState {
  optedOutHosts: number;
  /** Where requests by mail go. */
  contact: string | null;
  typed?: string;
  direction?: OptOutRequest["direction"];
  problem?: string;
}

/** Every opt-out page is one level under /trust/. */
function framed(title: string, content: Markup): string {
  return layout("../", { title }, html`<div class="reading"><h1>${title}</h1>${content}</div>`);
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

function nextSteps(request: OptOutRequest): Markup {
  const { id, direction, token, lookAt, lookedAt } = request;
  const { record, file } = proofPlaces(request);
  const goal =
    direction === "in" ? "the host listed again" : "the whole host excluded and its data deleted at once";
  return html`<p>To have ${goal}, publish this token:</p>
<pre><code>${token}</code></pre>
<ul>
<li>in a DNS TXT record at <code>${record}</code>, or</li>
<li>as a line of the file <code>${file}</code>. Press “Look now” once it is there.</li>
</ul>
<p>${lookedAt && `It was not found on ${moment(lookedAt)}. `}The next look is on ${moment(lookAt)}; reload this page after that.</p>
<form method="post">
<input type="hidden" name="id" value="${id}">
<p><button name="action" value="look">Look now</button>
<button name="action" value="withdraw">Withdraw this request</button></p>
</form>`;
}

function section(request: OptOutRequest): Markup {
  const urls = request.reach === "urls" ? request.urls : [];
  return html`<section>
<h2>${request.host}</h2>
${urls.length > 0 && html`<ul>${urls.map(({ url }) => html`<li><code>${url}</code></li>`)}</ul>`}
<p>${outlookOf(request)}</p>
${isOpen(request) && nextSteps(request)}
</section>`;
}

export function requestPage(requests: OptOutRequest[]): string {
  const title = requests[0]?.direction === "in" ? "Your request to be listed again" : "Your opt-out request";
  return framed(
    title,
    html`${requests.map(section)}
<p>Keep this page's address to yourself: whoever has it can withdraw the request. <a href="./">Start another</a></p>`,
  );
}

export function problemPage(title: string, advice: string): string {
  return framed(title, html`<p>${advice}</p><p><a href="./">Back to the opt-out page</a></p>`);
}
