import { type Address, differenceOf } from "@mcp-trust/core";
import { addressesIn, type Pasted, readPasted, roleOf, type UrlRole } from "@mcp-trust/sources/pasted";
import { queryTerms, type Term } from "@mcp-trust/store/search-terms";
import { type Content, html, line } from "../html/markup.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

/** What the search box holds. The first of `addresses`, `domain` and `terms` that finds something is used. */
export interface Sought {
  kind?: Pasted["kind"];
  role?: UrlRole;
  addresses: Address[];
  domain?: string;
  /** The neighbours of an endpoint are those of its own host. */
  hasSubdomains?: boolean;
  terms?: Term[];
}

/** A registry name reads like a host and a path. */
const REGISTRY_NAME = /^(?:io\.github|com)\./i;

export function soughtBy(q: string | undefined): Sought {
  if (q === undefined) return { addresses: [] };
  const pasted = readPasted(q);
  const { kind } = pasted;
  if (kind === "several_servers") return { kind, addresses: [], terms: [] };
  if (kind === "package") return { kind, addresses: [], terms: queryTerms(pasted.target.name) };
  const addresses = REGISTRY_NAME.test(q) ? [] : addressesIn(q);
  const [first] = addresses;
  if (!first) return { addresses, terms: queryTerms(q) };
  const role = roleOf(first.shown);
  // With no scheme, "node.js" may as well be a word.
  const terms = kind === "url" ? undefined : queryTerms(q);
  const hasSubdomains = role !== "endpoint";
  const domain = hasSubdomains ? first.host.replace(/^www\./, "") : first.host;
  const sought = { kind, role, terms, domain, hasSubdomains };
  if (role === "server_card")
    return { ...sought, addresses: addressesIn(first.shown.replace(/\/server-card\/?(?:\?.*)?$/, "")) };
  return { ...sought, addresses: role === "domain" && kind !== "url" ? [] : addresses };
}

/** What selects the rows when no address was found. No terms select none, and undefined ones all. */
export function narrowing({ domain, terms }: Sought, isOnDomain: boolean): Pick<Sought, "domain" | "terms"> {
  if (isOnDomain) return { domain };
  return { terms: domain === undefined ? terms : (terms ?? []) };
}

export function coversHost({ domain, hasSubdomains }: Sought, host: string): boolean {
  return host === domain || (!!hasSubdomains && host.endsWith(`.${domain}`));
}

/** Of the spellings that were found, the exact one alone, if it is there. */
export function bestSpellings<Row extends { url: string }>({ addresses }: Sought, rows: Row[]): Row[] {
  return rows[0] && differenceOf(addresses, rows[0].url) === "" ? rows.slice(0, 1) : rows;
}

/** A host with an A2A agent card, and the path of its page. */
export interface AgentLink {
  host: string;
  path: string;
}

export type Reading = { listedUrl: string } | { isOnDomain: boolean; agents: AgentLink[] };

const AGENTS_SHOWN = 5;

function ofDomain({ role, kind, domain = "" }: Sought, isOnDomain: boolean): Content {
  const name = html`<b>${line(domain, 100)}</b>`;
  const what =
    role === "endpoint" ? "This URL is not listed. " : role !== "domain" && "This is the URL of a card. ";
  if (!isOnDomain)
    return html`${what}No endpoint is listed on ${name}${kind === "url" ? "" : ", so its words are searched"}.`;
  return role === "endpoint"
    ? html`<b>This URL is not listed.</b> Below are other endpoints on ${name}. Their grades say nothing about it.`
    : html`${what}Below are the endpoints on ${name} and its subdomains. Each report covers its Server Card.`;
}

function noteOf(root: string, sought: Sought, reading: Reading): Content {
  const { kind, role, addresses, domain } = sought;
  if (kind === "several_servers") return "This names several servers. Search for one at a time.";
  if (kind === "package")
    return "This is a package, and the index lists remote servers. Any below only have a similar name.";
  if ("listedUrl" in reading) {
    const difference = differenceOf(addresses, reading.listedUrl);
    if (role === "server_card")
      return "This is the URL of a Server Card. Below is its endpoint, whose report covers it.";
    return difference && `This very URL is not listed. The one below differs from it by ${difference}.`;
  }
  const links = reading.agents
    .slice(0, AGENTS_SHOWN)
    .map(({ host, path }) => html` <a href="${root}${path}">${line(host, 100)} has an A2A agent card.</a>`);
  return domain !== undefined && [ofDomain(sought, reading.isOnDomain), links];
}

/** Says how the search box was read, before any row that is not what was asked for. */
export function readingNote(root: string, isExport: boolean, sought: Sought, reading: Reading): Content {
  const note = noteOf(root, sought, reading);
  const canBeChecked = !isExport && !("listedUrl" in reading) && sought.kind !== "several_servers";
  const offer = canBeChecked && html` <a href="${root}preflight/">Check it with the form.</a>`;
  return note && html`<p class="notice" id="reading">${note}${offer}</p>`;
}
