import { asArray, asObject, asString, type Json, type JsonObject } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { AGENT_CARD_RULES, cardVersionOf, interfacesOf, remarksOf } from "@mcp-trust/judge";
import type { AgentRow } from "@mcp-trust/store";
import type { AgentDossier } from "@mcp-trust/store/site";
import { feedLink, history } from "../html/changes.ts";
import { disputeLink } from "../html/disputes.ts";
import { flagSection } from "../html/flags.ts";
import { page } from "../html/layout.ts";
import {
  type Content,
  count,
  type Here,
  html,
  line,
  outsideLink,
  prose,
  sentence,
  utc,
  when,
} from "../html/markup.ts";
import { bullets, facts, intro, quiet, section, table, tag } from "../html/parts.ts";
import { paths } from "../paths.ts";
import { EVENTS_SHOWN } from "../report/page.ts";
import type { Document, Site } from "../site.ts";
import { linkTo } from "../slim.ts";

const MOST_SHOWN = 200;

function field(value: Json | undefined, most = 120): string {
  return line(asString(value) ?? "", most);
}

function rest(all: unknown[]): Content {
  return all.length > MOST_SHOWN && quiet(`${count(all.length - MOST_SHOWN)} more are not shown.`);
}

function skills(card: JsonObject): Content {
  const all = asArray(card.skills).map(asObject);
  const cards = all.slice(0, MOST_SHOWN).map(({ id, name, description, tags }) => {
    const labels = asArray(tags).slice(0, 12);
    return html`<li><h3>${field(name) || field(id) || "(no name)"}</h3><p>${prose(asString(description) ?? "", 2000)}</p>
<p>${labels.map((label) => [tag({ label: field(label, 40), tone: "none" }), " "])}</p></li>`;
  });
  return section(
    "skills",
    `Skills (${count(all.length)})`,
    html`<ul class="boxes">${cards}</ul>${rest(all)}`,
  );
}

function interfaces(card: JsonObject): Content {
  const all = interfacesOf(card);
  const rows = all
    .slice(0, MOST_SHOWN)
    .map(({ url, binding, version }) => [outsideLink(url), field(binding, 40), field(version, 20)]);
  const content = all.length > 0 ? table(["Address", "Binding", "Protocol"], rows) : quiet("None is named.");
  return section("interfaces", "Interfaces", [content, rest(all)]);
}

function faults(card: JsonObject): Content {
  const all = remarksOf(AGENT_CARD_RULES, card);
  const list = bullets(all.slice(0, MOST_SHOWN).map(({ message }) => sentence(message)));
  return section(
    "faults",
    "Faults in the card",
    all.length > 0 ? [list, rest(all)] : quiet("None was found."),
  );
}

/** Cards from before version 0.2 list theirs under `authentication`. */
function authSchemes({ securitySchemes, authentication }: JsonObject): string {
  const older = [asObject(authentication).schemes].flat().flatMap((scheme) => asString(scheme) ?? []);
  return (
    line([...new Set([...Object.keys(asObject(securitySchemes)), ...older])].join(", ")) || "None declared"
  );
}

function staleness({ unreadableSince, checkedAt }: AgentRow): Content {
  if (!unreadableSince) return null;
  return html`<p class="notice">We have not been able to read this card since ${utc(unreadableSince)}.
What follows is the card as it was on ${utc(checkedAt)}, and may be out of date.</p>`;
}

function recentChanges(here: Here, { host, events }: AgentDossier): Content {
  const older = html`<p class="more"><a href="${here.root}${paths.agentHistory(host)}">The whole history</a></p>`;
  return [history(here, events.slice(0, EVENTS_SHOWN)), events.length > EVENTS_SHOWN && older];
}

function content(here: Here, agent: AgentDossier): Content {
  const { host, current } = agent;
  const kicker = html`A2A agent on <a href="${here.root}${linkTo.host(here, host)}">${line(host)}</a>`;
  const changes = section("changes", "History", recentChanges(here, agent));
  const follow = !here.isSlim && html`<p>${feedLink(here, paths.agentFeed(host), "agent")}</p>`;
  if (!current)
    return [intro(line(host), "This host no longer publishes an agent card.", kicker), follow, changes];
  const { card, cardUrl, digest, checkedAt, flags, name } = current;
  const about = facts({
    "Card version": cardVersionOf(card) ?? "Not recognised",
    "Agent version": field(card.version),
    Provider: field(asObject(card.provider).organization),
    "Auth schemes": authSchemes(card),
    Hash: html`<code>${shortHash(digest)}</code>`,
    "Last read": when(here, checkedAt),
    "Found at": outsideLink(cardUrl),
  });
  const caution = quiet(
    "All of this is the card's own claim. We read the card, and never contact the agent.",
  );
  return html`${intro(line(name || host, 100), field(card.description, 600), kicker)}
${staleness(current)}${follow}
<div class="columns"><div>${flagSection(flags, (flag) => disputeLink(here, paths.agent(host), flag))}${faults(card)}${interfaces(card)}${skills(card)}${changes}</div>
<div class="side">${section("card", "The card", [about, caution])}</div></div>`;
}

export function agentPage(site: Site, path: string, agent: AgentDossier): Document {
  const { host } = agent;
  return page(
    site,
    path,
    { title: `The agent on ${host}`, section: "a2a/", feed: paths.agentFeed(host) },
    (here) => content(here, agent),
  );
}
