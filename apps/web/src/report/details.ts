import { asObject, asString, type Observation, paymentOf } from "@mcp-trust/core";
import { namespaceMatches } from "@mcp-trust/sources";
import type { ListingRow } from "@mcp-trust/store";
import { type Content, count, type Here, html, line, outsideLink } from "../html/markup.ts";
import { facts, quiet, section, tag } from "../html/parts.ts";
import { TRANSPORT_WORDS } from "../html/vocabulary.ts";
import { linkTo } from "../slim.ts";
import type { ReportView } from "./view.ts";

const LISTINGS_SHOWN = 50;

function tlsFacts({ tls, url }: Observation): Record<string, Content> {
  if (!tls) return { TLS: url.startsWith("http:") ? "None: plain http" : "Not seen" };
  return {
    TLS: [tls.protocol, tls.problem?.replaceAll("_", " ") ?? "valid"].filter(Boolean).join(", "),
    "Issued to": line(tls.subject, 120),
    "Issued by": line(tls.issuer, 120),
    "Valid until": tls.validTo?.slice(0, 10),
  };
}

function protocolFacts({ handshake }: Observation): Record<string, Content> {
  const { name, version } = handshake?.serverInfo ?? {};
  return {
    "Calls itself": line([name, version].filter(Boolean).join(" "), 120),
    Capabilities: line(handshake?.capabilities.join(", ") ?? ""),
  };
}

function authFacts(observation: Observation): Record<string, Content> {
  const { obstacle, oauth } = observation;
  const challenge = obstacle?.type === "answer" && obstacle.challenge;
  const payees = paymentOf(observation)
    ?.accepts.slice(0, 10)
    .map(
      ({ payTo, network }) =>
        html`<div><code>${line(String(payTo))}</code> on ${line(String(network), 60)}</div>`,
    );
  const issuers = oauth?.authorizationServers
    ?.slice(0, 10)
    .map((one) => html`<div>${outsideLink(one)}</div>`);
  return {
    "Payments go to": payees?.length ? payees : null,
    Challenge: challenge && html`<code>${line(challenge)}</code>`,
    "OAuth metadata": oauth && (oauth.metadataUrl ? outsideLink(oauth.metadataUrl) : "None found"),
    "Sign-in goes to": issuers?.length ? issuers : null,
  };
}

export function connection({ row, report, measured }: ReportView): Content {
  if (!measured) return null;
  const { observation } = measured;
  const latencyMs = report.history.at(-1)?.latencyMs ?? null;
  const access: Partial<Record<typeof row.state, string>> = {
    live: "Tools are listed without sign-in",
    auth_required: "Sign-in required",
    payment_required: "Payment required",
  };
  const seen = facts({
    Transport: TRANSPORT_WORDS[report.transport] + (row.transport ? "" : ", as listed"),
    Protocol: report.protocolVersion && line(report.protocolVersion, 40),
    ...protocolFacts(observation),
    Latency: latencyMs !== null && `${count(latencyMs)} ms`,
    ...tlsFacts(observation),
    Access: access[row.state],
    ...authFacts(observation),
  });
  return section("connection", "Protocol, TLS and auth", seen);
}

/** What a listing says of itself, beyond its title. */
export function claimsOf({ status, entry: { server } }: ListingRow): Record<string, Content> {
  const [website, repository] = [asString(server.websiteUrl), asString(asObject(server.repository).url)];
  return {
    Title: line(asString(server.title) ?? "", 120),
    Description: line(asString(server.description) ?? "", 400),
    Version: line(asString(server.version) ?? "", 60),
    Status: status !== "active" && tag({ label: status, tone: "warn" }),
    Website: website && outsideLink(website),
    Repository: repository && outsideLink(repository),
  };
}

export function namespaceTag(matches: boolean): Content {
  const label = matches ? "Namespace matches the domain" : "Namespace does not match the domain";
  return tag({ label, tone: matches ? "good" : "none" });
}

export function listings(here: Here, { row, listings: all }: ReportView): Content {
  if (all.length === 0) return null;
  const cards = all.slice(0, LISTINGS_SHOWN).map(
    (
      listing,
    ) => html`<li><h3><a href="${here.root}${linkTo.name(here, listing.name)}">${line(listing.name)}</a></h3>
<p>${namespaceTag(namespaceMatches(listing.name, row.host))}</p>${facts(claimsOf(listing))}</li>`,
  );
  return section(
    "listings",
    "Listed as",
    html`${quiet("Anyone can list any URL. A listing speaks for the operator only if its namespace matches.")}
<ul class="boxes">${cards}</ul>
${all.length > cards.length && quiet(`${count(all.length - cards.length)} more are in the JSON report.`)}`,
  );
}
