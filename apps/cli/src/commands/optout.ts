import { createInterface } from "node:readline/promises";
import { parseHost, plural, UserError } from "@mcp-trust/core";
import { excludeHost, type Footprint, footprintOf, listOptOuts, readmitHost } from "@mcp-trust/store";
import { type Settings, UsageError } from "../settings.ts";
import { withDatabase } from "../wiring.ts";

function hostsIn(targets: string[]): string[] {
  const hosts = targets.map((target) => {
    const host = parseHost(target);
    if (host === null) throw new UsageError(`"${target}" is neither a host name nor an http(s) URL`);
    return host;
  });
  return [...new Set(hosts)];
}

function describe({ endpoints, rounds, events, agentCards }: Footprint): string {
  const reports = plural(endpoints, "endpoint report");
  return `${reports}, ${plural(rounds, "measurement")}, ${plural(events, "event")} and ${plural(agentCards, "agent card")}`;
}

async function agrees(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ""), closed]);
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

export async function add(settings: Settings, targets: string[], { yes }: { yes?: boolean }): Promise<void> {
  const hosts = hostsIn(targets);
  await withDatabase(settings, async (db) => {
    for (const host of hosts) {
      const held = describe(await footprintOf(db, host));
      const mustAsk = process.stdin.isTTY && !yes;
      if (mustAsk && !(await agrees(`This excludes all of ${host} and deletes ${held} for good. Go on?`))) {
        throw new UserError(`${host} was left as it is`);
      }
      await db.write((tx) => excludeHost(tx, host));
      console.log(`${host} is excluded. Deleted ${held}. Export again to clear a static site.`);
    }
  });
}

export async function remove(settings: Settings, targets: string[]): Promise<void> {
  const hosts = hostsIn(targets);
  await withDatabase(settings, async (db) => {
    for (const host of hosts) {
      if (!(await readmitHost(db, host))) throw new UserError(`${host} is not on the opt-out list`);
      console.log(`${host} comes back with the next import, with no history.`);
    }
  });
}

export async function list(settings: Settings): Promise<void> {
  const optOuts = await withDatabase(settings, listOptOuts);
  for (const { host, addedAt } of optOuts) {
    console.log(process.stdout.isTTY ? `${host}  # since ${addedAt.toISOString().slice(0, 10)}` : host);
  }
  if (optOuts.length === 0 && process.stdout.isTTY) console.log("# No host has opted out.");
}
