// Prints the first five results for each task of docs/search.md, for a reader to label.
import { TASKS } from "./lib/search-tasks.ts";
import { launch } from "./lib/site-server.ts";

const SHOWN = 5;

async function printResults(site: string, task: string): Promise<void> {
  const page = await (await fetch(`${site}?${new URLSearchParams({ q: task })}`)).text();
  console.log(`\n${task}: ${/id="tally"[^>]*>([^<]*)/.exec(page)?.[1]}`);
  for (const [cell] of [...page.matchAll(/<small>.*<small class="why">.*/g)].slice(0, SHOWN)) {
    console.log(`  ${cell.replace("</small>", " | ").replace(/<[^>]*>/g, "")}`);
  }
}

const { DATABASE_URL } = process.env;
if (DATABASE_URL) {
  const { site, stop } = await launch("serve", { DATABASE_URL, MCP_TRUST_ONLY_NET: "127.0.0.1/32" });
  for (const task of TASKS) await printResults(site, task);
  await stop();
} else console.log("Set DATABASE_URL to a crawled index, so that there is something to search.");
