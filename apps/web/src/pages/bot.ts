import { BOT_NAME, formatDuration, plural, userAgent } from "@mcp-trust/core";
import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import { AT_ONCE } from "@mcp-trust/preflight";
import { BACK_OFF_FACTOR, SAMPLE_SIZE } from "@mcp-trust/store";
import { optOutCount } from "@mcp-trust/store/site";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, outsideLink } from "../html/markup.ts";
import { bullets, copyable, intro, quiet, section } from "../html/parts.ts";
import { type Route, single } from "../site.ts";

const SENT = [
  html`Each visit: the handshake (<code>server/discover</code> or <code>initialize</code>), <code>tools/list</code> to
its last page, and a DELETE if a session was opened.`,
  html`After a first or changed list: <code>tools/list</code> once more, to confirm it. A first or changed payment challenge is asked for once more too.`,
  "Each visit too: one GET for the Server Card and, once for the host, the A2A agent card.",
  `Weekly and after a change, at most 25 requests for public documents: OAuth metadata, the home page and the
AI Catalog, and the card's CORS preflight and ETag.`,
  html`Never <code>tools/call</code>, a credential or a payment.`,
];

function pace({ settings }: Here): Content {
  return bullets([
    `An endpoint is visited at most once every ${formatDuration(settings.intervalMs)}, and ${BACK_OFF_FACTOR} times less often if it keeps failing.`,
    `Visits to one host never overlap, and start at least ${formatDuration(settings.hostSpacingMs)} apart.`,
    `At most ${plural(settings.concurrency, "visit")} run at once, and at most ${PROBES_PER_OPERATOR} to the hosts under one domain.`,
    html`<code>Retry-After</code> pauses all visits to the host, for up to a day. Three hosts in a row that send it pause their whole domain.`,
    `An endpoint that the registry does not list is visited only when someone asks us about it, with the same
spacing and at most ${AT_ONCE} such visits at once. Opting out stops those too.`,
    settings.sampleOnly && `Only ${SAMPLE_SIZE} endpoints are visited, on distinct hosts.`,
  ]);
}

function byContact(contact: string | null): Content {
  if (contact === null) return "This index has set no contact address.";
  const address = contact.replace(/^mailto:/, "");
  const link = contact.includes("://")
    ? outsideLink(contact)
    : html`<a href="mailto:${address}">${address}</a>`;
  const verb = contact.includes("://") ? "Send" : "Mail";
  return html`${verb} the endpoint's URL to ${link} and it leaves the index within 48 hours.`;
}

function optOut({ root, isExport, settings }: Here, optedOut: number): Content {
  const form = isExport
    ? "This static copy has no opt-out form."
    : html`See <a href="${root}optout/">the opt-out page</a>.`;
  return html`<p>${byContact(settings.contact)} ${form}</p>
<p>A host that opts out gets no more requests, and all that we hold about it is erased. We publish only how many have.</p>
${quiet(`Opted out so far: ${plural(optedOut, "host")}.`)}`;
}

export const botRoute: Route = single("bot/", async (site) => {
  const optedOut = await optOutCount(site.db);
  const lead = "It visits the remote servers that are listed in the MCP registry, and only reads.";
  return page(
    site,
    "bot/",
    { title: `About ${BOT_NAME}` },
    (here) => html`<div class="reading">${intro(`About ${BOT_NAME}`, lead)}
${copyable("Its User-Agent", userAgent(site.settings))}
${section("sent", "What it sends", bullets(SENT))}
${section("pace", "How often", pace(here))}
${section("opt-out", "How to opt out", optOut(here, optedOut))}</div>`,
  );
});
