import { apiPaths, type Mounts } from "../feeds/openapi.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html } from "../html/markup.ts";
import { intro, section, table } from "../html/parts.ts";
import { TRUST } from "../registry/entry.ts";
import { type ApiPath, type Route, single } from "../site.ts";
import { LICENCE_SCOPE } from "../snapshot/files.ts";

const NEEDS_A_SERVER = html`This is a static copy. It lacks what needs a server: the preflight, the sub-registry,
<code>api/lookup</code>, filters on feeds and changes, and the forms for opting out and for an operator's note.`;

const SLIM = `It is also slim: it has no badges, no earlier tool lists, no feed for each endpoint or agent, and no page
for each host, name or change.`;

function row({ root }: Here, { path, summary, query }: ApiPath): Content[] {
  const local = path.startsWith("/trust/") ? path.slice("/trust/".length) : `..${path}`;
  const name = html`<code>${path.replace("/trust/", "")}</code>`;
  const needsValue = path.includes("{") || query?.url;
  return [needsValue ? name : html`<a href="${root}${local}">${name}</a>`, summary];
}

function content(here: Here, mounts: Mounts): Content {
  const all = apiPaths(here, mounts);
  const under = (prefix: RegExp): Content =>
    table(
      ["Path", "What it gives"],
      all.filter(({ path }) => prefix.test(path)).map((api) => row(here, api)),
    );
  const { dataLicence } = here.settings;
  const terms = dataLicence
    ? html`Licence: ${dataLicence}. ${LICENCE_SCOPE}`
    : "This index has named no licence for its measurements. Tool text stays its authors'.";
  const snapshot = html`<p>The whole index in a few files, made ${here.isExport ? "with this copy" : "once a day"}.
${terms}</p>${under(/^\/trust\/data\//)}`;
  const lead = html`All of the index is open to programs, with no key. Expect new fields and values.
<a href="${here.root}api/openapi.json">The OpenAPI document</a> has every shape and parameter.`;
  const registry = html`<p>Give a registry client this site's origin in place of the registry's. Each entry carries our
grades in <code>_meta["${TRUST}"]</code>.</p>${under(/^\/v0\.1\//)}`;
  const preflight = html`<p>An agent can ask “may I connect this?” at <code>/mcp</code>, or with
<code>POST /v1/preflight</code>. <a href="${here.root}preflight/">Try it in the form</a>.</p>`;
  return html`<div class="reading">${intro("API and feeds", lead)}
${here.isExport && html`<p class="notice">${NEEDS_A_SERVER}${here.isSlim && ` ${SLIM}`}</p>`}
${section("feeds", "Feeds and badges", under(/^\/trust\/(?!data\/)/))}
${section("snapshot", "As a data set", snapshot)}
${!here.isExport && section("preflight", "Before an agent connects", preflight)}
${!here.isExport && section("registry", "As a sub-registry", registry)}</div>`;
}

/** The routes are asked for late, since this is one of them. */
export function dataRoute(mounts: () => Mounts): Route {
  return single("data/", async (site) =>
    page(site, "data/", { title: "API and feeds", section: "data/" }, (here) => content(here, mounts())),
  );
}
