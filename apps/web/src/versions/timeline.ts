import { plural, shellWord } from "@mcp-trust/core";
import type { Report } from "../feeds/shapes.ts";
import { type Content, count, type Here, html, utc } from "../html/markup.ts";
import { absolute, copyable, quiet, section } from "../html/parts.ts";
import { comparisonPath, toolListPath } from "./links.ts";

type Version = Report["toolVersions"][number];

const VERSIONS_SHOWN = 10;

function entry(
  { root, isSlim }: Here,
  endpoint: string,
  version: Version,
  before: Version | undefined,
): Content {
  const { hash, toolCount, firstSeenAt, lastSeenAt, kept } = version;
  const [first, last] = [utc(firstSeenAt), utc(lastSeenAt)];
  const comparison = before?.kept && comparisonPath({ endpoint, from: before.hash, to: hash });
  const links = html`${comparison && html`<a href="${root}${comparison}">What changed</a> · `}<a href="${root}${toolListPath(hash)}">JSON</a>`;
  return html`<li><div><code>${hash}</code> ${toolCount !== null && `· ${plural(toolCount, "tool")}`}
<small>Seen ${first === last ? `at ${first}` : `from ${first} to ${last}`}</small></div>
<span>${kept ? !isSlim && links : html`<span class="quiet">No longer kept</span>`}</span></li>`;
}

/** A report's timeline of hashes. */
export function toolTimeline(here: Here, { id, url, toolVersions: versions }: Report): Content {
  const [newest] = versions;
  if (!newest) return null;
  const entries = versions
    .slice(0, VERSIONS_SHOWN)
    .map((version, at) => entry(here, id, version, versions[at + 1]));
  const older = versions.length - entries.length;
  const day = newest.firstSeenAt.slice(0, 10);
  return section(
    "versions",
    "Versions of its tools",
    html`<ol class="versions">${entries}</ol>
${!here.isSlim && versions.length > 1 && quiet(html`${older > 0 && `And ${count(older)} older. `}<a href="${here.root}${comparisonPath({ endpoint: id })}">Compare any two versions</a>`)}
${!here.isSlim && copyable("Print the list of any day", html`mcp-trust show ${shellWord(url)} --index ${absolute(here, "")} --at ${day}`)}`,
  );
}
