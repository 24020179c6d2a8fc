import { plural } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { type AgentRow, listedAgents } from "@mcp-trust/store";
import { agentCount, agentDossiers, agentsFrom, nameBatches } from "@mcp-trust/store/site";
import { agentOf, listHead } from "../feeds/endpoints.ts";
import { SHAPES } from "../feeds/shapes.ts";
import { groupList } from "../html/changes.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, line, when } from "../html/markup.ts";
import { intro, PAGE_ROWS, pager, quiet, section, table, tag } from "../html/parts.ts";
import { KEY, namesFor } from "../keys.ts";
import { paths } from "../paths.ts";
import { newestGroups } from "../queries/groups.ts";
import { EVENTS_SHOWN } from "../report/page.ts";
import { type Document, jsonList, type Route, type Site, single } from "../site.ts";
import { agentPage } from "./report.ts";

function listPath(number: number): string {
  return number === 1 ? "a2a/" : `agents/${number}.html`;
}

function agentRow(here: Here, { host, name, digest, checkedAt, flags }: AgentRow): Content[] {
  const flagged = flags.some(({ waived }) => waived === null) && tag({ label: "Flagged", tone: "bad" });
  return [
    html`<a href="${here.root}${paths.agent(host)}">${line(host, 100)}</a>
<small>${line(name, 100)} · <code>${shortHash(digest)}</code></small>${flagged}`,
    when(here, checkedAt),
  ];
}

function totalOf({ db, remember }: Site): Promise<number> {
  return remember("agents", () => agentCount(db));
}

async function listPage(site: Site, number: number, agents: AgentRow[]): Promise<Document> {
  const total = await totalOf(site);
  const recent =
    number === 1 && (await site.remember("a2a", () => newestGroups(site.db, { kinds: ["a2a"] }, 10)));
  return page(site, listPath(number), { title: "A2A agents", section: "a2a/" }, (here) => {
    const lead = html`Hosts in the index that also publish an A2A agent card. We hash each card and report its changes,
also in <a href="${here.root}api/a2a-drift.json">a2a-drift.json</a>.`;
    const rows = agents.map((agent) => agentRow(here, agent));
    const list = section("agents", plural(total, "agent"), [
      total > 0 ? table(["Host, agent and hash", "Checked"], rows) : quiet("No card has been found yet."),
      pager(number, total, (other) => here.root + listPath(other)),
    ]);
    const changes =
      recent && (recent.length > 0 ? groupList(here, recent) : quiet("No card has changed so far."));
    return html`${intro("A2A agents", lead)}
<div class="columns"><div>${list}</div><div class="side">${changes && section("changes", "Changes", changes)}</div></div>`;
  });
}

const lists: Route = {
  pattern: /^(?:a2a\/(?:index\.html)?|agents\/([2-9]|[1-9]\d{1,4})\.html)$/,
  async render(site, [given = "1"]) {
    const number = Number(given);
    const agents = await agentsFrom(site.db, (number - 1) * PAGE_ROWS, PAGE_ROWS);
    return number === 1 || agents.length > 0 ? listPage(site, number, agents) : null;
  },
  async *files(site) {
    let [number, agents] = [1, [] as AgentRow[]];
    const file = async (): Promise<[string, Document]> => [
      listPath(number).replace(/\/$/, "/index.html"),
      await listPage(site, number, agents),
    ];
    for await (const agent of listedAgents(site.db)) {
      if (agents.length === PAGE_ROWS) {
        yield await file();
        [number, agents] = [number + 1, []];
      }
      agents.push(agent);
    }
    yield await file();
  },
};

/** Served with or without a final slash, and exported as a folder, which file hosts give for both. */
const reports: Route = {
  pattern: new RegExp(`^a2a/(${KEY.source})(/(?:index\\.html)?)?$`),
  async render(site, [key = "", tail = ""]) {
    const [agent] = await agentDossiers(site.db, await namesFor(site.db, "hosts", key), EVENTS_SHOWN);
    return agent ? agentPage(site, `a2a/${key}${tail}`, agent) : null;
  },
  async *files(site) {
    for await (const hosts of nameBatches(site.db, "hosts")) {
      for (const agent of await agentDossiers(site.db, hosts, EVENTS_SHOWN)) {
        const path = `${paths.agent(agent.host)}index.html`;
        yield [path, agentPage(site, path, agent)];
      }
    }
  },
};

export const agentRoutes: Route[] = [
  lists,
  reports,
  single("api/a2a.json", async (site) => jsonList(listHead(site), "agents", listedAgents(site.db), agentOf), {
    summary: "Every host that has an A2A agent card",
    answer: SHAPES.a2a,
  }),
];
