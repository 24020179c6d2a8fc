import { CARD_RULES } from "@mcp-trust/card";
import { plural, type Transport } from "@mcp-trust/core";
import { FLAG_MEANINGS, type FlagKind } from "@mcp-trust/judge";
import { lastProbeAt } from "@mcp-trust/store/site";
import { listHead } from "../feeds/endpoints.ts";
import { type Census, SHAPES, type Spread } from "../feeds/shapes.ts";
import { barList, type Share } from "../html/charts.ts";
import { page } from "../html/layout.ts";
import { type Content, count, type Here, html, line, percent, utc } from "../html/markup.ts";
import { intro, quiet, section, table } from "../html/parts.ts";
import { gradeShares, sharesOf, stateShares } from "../html/shares.ts";
import { TRANSPORT_WORDS } from "../html/vocabulary.ts";
import { censusOf } from "../queries/census.ts";
import { json, type Route, single } from "../site.ts";
import { linkTo } from "../slim.ts";

function chart(id: string, title: string, { of, denominator }: Spread, shares: Share[]): Content {
  const bars = denominator > 0 && barList(shares, denominator);
  return section(id, title, [quiet(`Of ${count(denominator)} ${of}.`), bars]);
}

const CARD_WORDS: Record<string, Pick<Share, "label" | "tone">> = {
  valid: { label: "A valid card", tone: "good" },
  invalid: { label: "An invalid card", tone: "warn" },
  none: { label: "No card", tone: "none" },
};

function cardRules({ serverCardRules: all }: Census): Content {
  const judged = all
    .filter(({ judged }) => judged > 0)
    .sort((a, b) => b.failed / b.judged - a.failed / a.judged);
  const rows = judged.map(({ id, judged, failed }) => {
    const rule = CARD_RULES.find((one) => one.id === id);
    const name = html`<code>${id}</code><small>${rule?.level.toUpperCase()}: ${rule?.title}</small>`;
    return [name, `${count(failed)} of ${count(judged)}`, percent(failed, judged)];
  });
  const lead = `Of the endpoints at which a rule could be judged. ${plural(all.length - judged.length, "rule")} could not be, at any.`;
  return section("card-rules", "Server Card rules", [
    quiet(lead),
    rows.length > 0 && table(["Rule", "Fails at", "Rate"], rows),
  ]);
}

function content(here: Here, census: Census, asOf: Date | null): Content {
  const { root } = here;
  const { states, grades, protocolVersions, transports, flags, largestHosts } = census;
  const plain = (label: string) => ({ label, tone: "neutral" });
  const versions = sharesOf(root, "protocol", protocolVersions, plain);
  const ways = sharesOf(root, "transport", transports, (value) => plain(TRANSPORT_WORDS[value as Transport]));
  const kinds = sharesOf(root, "flag", flags, (value) => plain(FLAG_MEANINGS[value as FlagKind].title));
  const hosts = largestHosts.counts.map(({ value, count: size }) => ({
    ...plain(line(value, 60)),
    count: size,
    link: root + linkTo.host(here, value),
  }));
  const cards = census.serverCards.counts.map(({ value, count: size }) => ({
    ...(CARD_WORDS[value] ?? plain(value)),
    count: size,
  }));
  const lead = html`${plural(census.endpoints, "endpoint")} on ${plural(census.hosts, "host")}, and
${plural(census.agents, "agent card")}. Left out: ${plural(census.optedOutHosts, "host")} that opted out.
The same figures are in <a href="${root}api/census.json">census.json</a>.`;
  return html`${intro("Census", lead, asOf ? `As of ${utc(asOf)}` : "Nothing has been probed yet")}<div class="panels">
${chart("states", "States", states, stateShares(root, states))}
${chart("hosts", "Largest hosts", largestHosts, hosts)}
${chart("grades", "Grades", grades, gradeShares(root, grades))}
${chart("flags", "Flags", flags, kinds)}
${chart("versions", "Protocol versions", protocolVersions, versions)}
${chart("transports", "Transports", transports, ways)}
${chart("server-cards", "Server Cards", census.serverCards, cards)}</div>
<div class="reading">${cardRules(census)}</div>`;
}

export const censusRoutes: Route[] = [
  single("api/census.json", async (site) => json({ ...listHead(site), ...(await censusOf(site)) }), {
    summary: "The whole index in counts, each with its denominator",
    answer: SHAPES.census,
  }),
  single("census/", async (site) => {
    const census = await censusOf(site);
    // Not the time of writing, which would change every export and say nothing of the figures' age.
    const asOf = await site.remember("lastProbeAt", () => lastProbeAt(site.db.scans));
    return page(site, "census/", { title: "Census", section: "census/" }, (here) =>
      content(here, census, asOf),
    );
  }),
];
