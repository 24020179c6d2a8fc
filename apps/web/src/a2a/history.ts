import { plural } from "@mcp-trust/core";
import { agentOwner, eventIds, eventsById, type StoredEvent } from "@mcp-trust/store";
import { agentStamps } from "@mcp-trust/store/site";
import { history } from "../html/changes.ts";
import { html, line } from "../html/markup.ts";
import { intro } from "../html/parts.ts";
import { namesFor } from "../keys.ts";
import { pagedRoute } from "../paged.ts";
import { paths } from "../paths.ts";
import { EVENTS_SHOWN } from "../report/page.ts";
import type { Route } from "../site.ts";

/** The whole history of an agent that has more than its own page shows. */
export const historyRoute: Route = pagedRoute<number>({
  folder: "agent-history",
  fewestRows: EVENTS_SHOWN + 1,
  stamps: ({ db }) => agentStamps(db, EVENTS_SHOWN + 1),
  namesFor: ({ db }, key) => namesFor(db, "hosts", key),
  rows: ({ db }, host) =>
    eventIds(db, { endpointIds: [agentOwner(host)] }, "newest", Number.MAX_SAFE_INTEGER),
  title: (host) => `The history of the agent on ${host}`,
  async content({ db }, { name, all, shown }) {
    const events: StoredEvent[] = [];
    for await (const event of eventsById(db, shown)) events.push(event);
    return (here) => {
      const kicker = html`History of the <a href="${here.root}${paths.agent(name)}">A2A agent</a>`;
      return [
        intro(line(name), `${plural(all.length, "change")}, newest first.`, kicker),
        history(here, events),
      ];
    };
  },
});
