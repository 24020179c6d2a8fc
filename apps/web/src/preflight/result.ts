import type { DiscoveryReport } from "@mcp-trust/card";
import { formatDuration, plural, SECOND } from "@mcp-trust/core";
import { type Flag, type State, serverCardStatus } from "@mcp-trust/judge";
import type { Details, PackageReport, PreflightResult, RemoteMcp } from "@mcp-trust/preflight";
import { hasCurrentGrade } from "@mcp-trust/store";
import { type Content, count, html, line, prose } from "../html/markup.ts";
import { bullets, facts, gradeMark, quiet, section, stateMark, tag } from "../html/parts.ts";
import { LEVEL_WORDS, TRANSPORT_WORDS } from "../html/vocabulary.ts";
import { paths } from "../paths.ts";
import { cardResults } from "../report/server-card.ts";
import { headlineOf } from "./headline.ts";

export const ROOT = "../";
const FLAGS_SHOWN = 3;
const ADVISORIES_SHOWN = 20;
const ECOSYSTEMS = { npm: "npm", pypi: "PyPI" };

/** An answer percent-encodes the server's text for a model. A person gets its printable ASCII back. */
function legible(texts: (string | null)[], between = ", "): string {
  return texts
    .filter(Boolean)
    .join(between)
    .replace(/%(?!7f)[2-7][\da-f]/gi, decodeURIComponent);
}

function flaggedWords({ tool, before, matched, after }: Flag): Content {
  return html`<div class="quoted">${prose(before)}<mark>${prose(matched)}</mark>${prose(after)}</div>
${quiet(tool === null ? "In what the server says of itself." : html`In the tool <code>${line(tool)}</code>.`)}`;
}

function causeOf({ state, auth }: RemoteMcp, reason: string | undefined): Content {
  if (state === "auth_required" && auth.oauth) return "It signs its users in with OAuth.";
  return state !== "live" && reason && `What we got: ${line(reason, 600)}`;
}

function lead(result: PreflightResult): Content {
  const { denial, malware, age, spelling, listedUrl, seen, reason, flags = [] } = result.details;
  const { verdict, data } = result.answer;
  const { label, tone, title } = headlineOf(result);
  const { remote_mcp: remote, package: named } = data;
  const subject =
    (remote?.source === "index" ? listedUrl : undefined) ??
    remote?.url ??
    (named && [named.name, named.version].filter(Boolean).join(" "));
  const matches = flags.filter(({ waived }) => waived === null).slice(0, FLAGS_SHOWN);
  return html`<section id="answer" class="answer ${tone}" role="status">
${age && html`<p class="age">${age}</p>`}
<h2>${tag({ label, tone })} ${title}</h2>
${subject && html`<p><code>${line(subject)}</code></p>`}
${spelling && html`<p>${spelling}</p>`}
${denial && html`<p><b>Do not ${named ? "install" : "connect"} it.</b> ${denial}</p>`}
${matches.map(flaggedWords)}
${seen && html`<p>${seen} ${remote && causeOf(remote, reason)}</p>`}
${malware && html`<p>${malware}</p>`}
${verdict !== "deny" && quiet(verdict === "require_human_approval" ? "The decision is yours: no check from outside can clear it." : "This is no clearance.")}</section>`;
}

function findings({ findings: shown }: RemoteMcp, { findings: full = [] }: Details): Content {
  const items = shown.map(({ id, level, title, tools = [] }) => {
    const evidence = full.find((one) => one.id === id)?.message ?? legible(tools);
    return html`${tag(LEVEL_WORDS[level])} ${title} <code>${id}</code><small>${line(evidence, 600)}</small>`;
  });
  return items.length > 0 && section("findings", "Findings", bullets(items));
}

function tools({ tools: { count: total } }: RemoteMcp, { tools: list = [], flags = [] }: Details): Content {
  const flagged = new Set(flags.filter(({ waived }) => waived === null).map(({ tool }) => tool));
  const entries = list.map(
    ({ name, description }) => html`<details><summary><code>${line(name || "(no name)", 120)}</code>
${flagged.has(name) && tag({ label: "Flagged", tone: "bad" })}<small>${line(description.replace(/\s+/g, " "), 140)}</small></summary>
<div class="quoted">${prose(description || "No description")}</div></details>`,
  );
  const some =
    total !== null && total > list.length ? `The first ${list.length} of ${count(total)}, in` : "In";
  return (
    list.length > 0 &&
    section("tools", "Tools", [
      quiet(`${some} the server's own words.`),
      html`<div class="tools">${entries}</div>`,
    ])
  );
}

function changes({ status, added, changed, removed }: RemoteMcp["pin"]): string {
  if (status === "not_recorded") return "Not checked: no tool list is on record";
  if (status === "first_seen") return "Not checked: this is the first time that we see it";
  const parts = [
    added.length > 0 && `Added ${legible(added)}.`,
    changed.length > 0 && `Changed ${legible(changed)}.`,
    removed > 0 && `Removed ${plural(removed, "tool")}.`,
  ];
  return status === "unchanged" ? "None seen" : parts.filter(Boolean).join(" ") || "Its metadata changed.";
}

function signIn({ oauth, required, authorization_servers: servers }: RemoteMcp["auth"]): Content {
  if (oauth) return `${required ? "OAuth" : "OAuth is offered"}, through ${legible(servers)}`;
  return required && "Required. It names no OAuth server";
}

function endpoint(remote: RemoteMcp): Content {
  const { tools, tls, server, registry, endpoint_id: id, age_seconds: age } = remote;
  const by = remote.source === "index" ? "by the index" : "by a live probe";
  const seen = facts({
    Measured: age !== null && `${formatDuration(age * SECOND)} ago, ${by}`,
    State: stateMark(remote.state as State),
    Report:
      id &&
      html`<a href="${ROOT}${paths.endpoint(id)}">${remote.grade ? `Grade ${remote.grade}` : "No grade"}</a>`,
    Transport: remote.transport && TRANSPORT_WORDS[remote.transport],
    TLS: tls.valid ? `${tls.protocol}, valid` : tls.problem?.replaceAll("_", " "),
    Protocol: remote.protocol,
    "Calls itself": server && legible([server.name, server.version], " "),
    "Sign-in": signIn(remote.auth),
    Tools: tools.count === null ? "Not checked: we could read no whole list" : plural(tools.count, "tool"),
    "Need approval": legible(tools.need_approval),
    "Tool changes": changes(remote.pin),
    Registry: registry.listed ? `Listed as ${legible(registry.names) || "a bare URL"}` : "Not listed",
  });
  return section("endpoint", "What we saw", seen);
}

function advisoryLink(id: string): Content {
  return html`<a href="https://osv.dev/vulnerability/${encodeURIComponent(id)}">${id}</a> `;
}

function listedAdvisories({ packages = [] }: Details): Content {
  const items = packages.flatMap(({ label, advisories: found }) =>
    Array.isArray(found) && found.length > 0
      ? html`<code>${line(label)}</code> ${found.slice(0, ADVISORIES_SHOWN).map(([id = ""]) => advisoryLink(id))}`
      : [],
  );
  return items.length > 0 && section("advisories", "Advisories for its listed packages", bullets(items));
}

function advisories({ osv }: PackageReport): Content {
  const rows = osv.map(({ ecosystem, advisories: ids }): [string, Content] => [
    ECOSYSTEMS[ecosystem],
    ids === null ? "Not checked" : ids.length === 0 ? "None known" : ids.map(advisoryLink),
  ]);
  return rows.length > 0 && section("advisories", "Advisories", facts(Object.fromEntries(rows)));
}

function neighbours({ total, rows }: NonNullable<Details["neighbours"]>): Content {
  const items = rows.map(
    (row) => html`${gradeMark(hasCurrentGrade(row, new Date()) ? row.grade : null)}
<a href="${ROOT}${paths.endpoint(row.id)}">${line(row.url, 120)}</a> ${stateMark(row.state)}
${row.serverCard && row.serverCard !== "none" && tag({ label: "Has a Server Card", tone: "none" })}`,
  );
  const more =
    total > rows.length && quiet(`And ${count(total - rows.length)} more: search for the domain to see all.`);
  return total > 0 && section("listed", "Listed on this domain", [bullets(items), more]);
}

function cardReport(cards: DiscoveryReport): Content {
  if (cards.cards.length > 0) {
    const skipped = cards.results.filter(({ status }) => status === "skip").length;
    const unchecked = skipped > 0 && `, and ${plural(skipped, "rule")} not checked`;
    return [html`<p>${cards.summary}${unchecked}.</p>`, cardResults(cards)];
  }
  // With no card its rules were skipped, so "0 failures" would say nothing.
  const isSure = serverCardStatus(cards) === "none";
  return html`<p>${isSure ? "No server card found where we looked. A card is optional." : "We could not tell whether it has one."}</p>
<details><summary>Where we looked, and how to publish one</summary>${cardResults(cards)}</details>`;
}

function serverCard(cards: DiscoveryReport | null, remote: RemoteMcp | null): Content {
  const without =
    remote && html`<p>${remote.card.status === "none" ? "No server card found." : "Not checked."}</p>`;
  const content = cards
    ? [remote?.source === "index" && quiet("From the index's last audit."), cardReport(cards)]
    : without;
  return content && section("server-card", "Server Card", content);
}

/** For the person who must decide: the worst first, then its grounds, then what we did not see. */
export function resultOf(result: PreflightResult): Content {
  const { answer, details, cards } = result;
  const { remote_mcp: remote, package: named } = answer.data;
  return [
    lead(result),
    details.neighbours && neighbours(details.neighbours),
    named ? advisories(named) : listedAdvisories(details),
    remote && [findings(remote, details), tools(remote, details), endpoint(remote)],
    serverCard(cards, remote),
    details.remarks.length > 0 && section("limits", "Keep in mind", bullets(details.remarks)),
  ];
}
