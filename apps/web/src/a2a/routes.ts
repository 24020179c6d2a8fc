import { plural } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { type AgentRow, agentOwner, inSlices, listedAgents } from "@mcp-trust/store";
import {
  type AgentDossier,
  agentCount,
  agentDossiers,
  agentStamps,
  agentsFrom,
  NAMES_AT_ONCE,
} from "@mcp-trust/store/site";
import { ATOM_TYPE, feedOf } from "../feeds/atom.ts";
import { agentOf, listHead } from "../feeds/endpoints.ts";
import { SHAPES } from "../feeds/shapes.ts";
import { groupList } from "../html/changes.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, line, when } from "../html/markup.ts";
import { intro, PAGE_ROWS, pager, quiet, section, table, tag } from "../html/parts.ts";
import { KEY, keyOf, namesFor } from "../keys.ts";
import { paths } from "../paths.ts";
import { alone, newestGroups } from "../queries/groups.ts";
import { EVENTS_SHOWN } from "../report/page.ts";
import {
  type Document,
  family,
  jsonList,
  outdatedItems,
  type Route,
  type Site,
  type Source,
  single,
} from "../site.ts";
import { leftOutOfSlim } from "../slim.ts";
import { historyRoute } from "./history.ts";
import { agentPage } from "./report.ts";

/** One more than a page shows, to tell whether there are older ones. */
const EVENTS_READ = EVENTS_SHOWN + 1;

function listPath(number: number): string {
  return number === 1 ? "a2a/" : `agents/${number}.html`;
}

function agentRow(
  here: Here,
  { host, name, digest, checkedAt, unreadableSince, flags }: AgentRow,
): Content[] {
  const unreadable = unreadableSince && tag({ label: "Cannot be read", tone: "warn" });
  const flagged = flags.some(({ waived }) => waived === null) && tag({ label: "Flagged", tone: "bad" });
  return [
    html`<a href="${here.root}${paths.agent(host)}">${line(host, 100)}</a>
<small>${line(name, 100)} · <code>${shortHash(digest)}</code></small>${flagged} ${unreadable}`,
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
      total > 0 ? table(["Host, agent and hash", "Last read"], rows) : quiet("No card has been found yet."),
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

async function findAgent({ db }: Site, key: string): Promise<AgentDossier | undefined> {
  return (await agentDossiers(db, await namesFor(db, "hosts", key), EVENTS_READ))[0];
}

const agentSource: Source<AgentDossier> = {
  key: KEY,
  nameOf: ({ host }) => host,
  keyOf,
  find: findAgent,
  stamps: ({ db }) => agentStamps(db),
  async *named({ db }, names) {
    for (const hosts of inSlices(names, NAMES_AT_ONCE)) yield* await agentDossiers(db, hosts, EVENTS_READ);
  },
};

const feeds = family<AgentDossier>(agentSource, [
  {
    path: "feeds/agents/{key}.atom",
    render: (site, { host, events }) =>
      feedOf(
        site,
        { path: paths.agentFeed(host), key: agentOwner(host), title: `the agent on ${host}` },
        events.map(alone),
      ),
    api: { summary: "The latest changes to a host's agent card", answer: ATOM_TYPE },
  },
]);

/** Served with or without a final slash, and exported as a folder, which file hosts give for both. */
const reports: Route = {
  pattern: new RegExp(`^a2a/(${KEY.source})(/(?:index\\.html)?)?$`),
  async render(site, [key = "", tail = ""]) {
    const agent = await findAgent(site, key);
    return agent ? agentPage(site, `a2a/${key}${tail}`, agent) : null;
  },
  async *files(site, earlier) {
    for await (const [agent, stamp] of outdatedItems(site, agentSource, earlier)) {
      const path = `${paths.agent(agent.host)}index.html`;
      yield [path, agentPage(site, path, agent), stamp];
    }
  },
};

export const agentRoutes: Route[] = [
  lists,
  leftOutOfSlim(feeds),
  historyRoute,
  reports,
  single("api/a2a.json", async (site) => jsonList(listHead(site), "agents", listedAgents(site.db), agentOf), {
    summary: "Every host that has an A2A agent card",
    answer: SHAPES.a2a,
  }),
];
