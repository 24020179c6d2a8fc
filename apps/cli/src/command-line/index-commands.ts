import type { Command } from "commander";
import type { Settings } from "./settings.ts";

const services = () => import("../commands/index/services.ts");
const backups = () => import("../commands/index/backup.ts");

export function addIndexCommands(program: Command, settings: () => Settings): void {
  program
    .command("run")
    .description("scheduler, workers and web server in one process")
    .action(async () => (await services()).run(settings(), { scheduler: true, worker: true, web: true }));
  program
    .command("crawl")
    .description("import, probe each due endpoint once, and exit")
    .option("--accept-removals", "remove the names that the registry left out, without waiting 3 days")
    .option("-y, --yes", "do not ask before --match takes endpoints out of the index")
    .action(async (options) => (await import("../commands/index/crawl.ts")).crawl(settings(), options));
  program
    .command("scheduler")
    .description("import the registry and feed the queue (needs DATABASE_URL)")
    .action(async () => (await services()).run(settings(), { scheduler: true, worker: false, web: false }));
  program
    .command("worker")
    .description("probe (needs DATABASE_URL)")
    .action(async () => (await services()).run(settings(), { scheduler: false, worker: true, web: false }));
  program
    .command("serve")
    .description("serve the pages and feeds")
    .action(async () => (await services()).run(settings(), { scheduler: false, worker: false, web: true }));
  program
    .command("mcp")
    .description('answer an agent\'s "may I connect this?" over stdio; it needs no index')
    .option("--pins <file>", "keep the hashes of tools here, to notice a change in a later run")
    .option("--policy <lock>", "allow a server that equals its pin in this lock file, and deny one to review")
    .action(async (options) => (await import("../commands/index/mcp.ts")).mcp(settings(), options));
  program
    .command("export <dir>")
    .description("write the pages and feeds as files")
    .option("--force", "let an empty index replace the export of another")
    .option("--slim", "leave out badges, tool lists and the pages of hosts, names and changes")
    .action(async (dir: string, options) =>
      (await import("../commands/index/export.ts")).exportTo(settings(), dir, options),
    );
  program
    .command("status")
    .description("what is due, how late, and the last import")
    .option("--json", "print JSON")
    .action(async (options) => (await import("../commands/index/status.ts")).status(settings(), options));

  program
    .command("waive [tool-hash] [kind]")
    .description("waive a flag for one tool definition; with no arguments, list the waivers")
    .option("--reason <text>", "why the flag is wrong; it is published")
    .option("--remove", "end the waiver")
    .action(async (toolHash, kind, options) =>
      (await import("../commands/index/waive.ts")).waive(settings(), toolHash, kind, options),
    );

  program
    .command("backup <file>")
    .description("write the whole index to one file, also while it runs")
    .action(async (file: string) => (await backups()).backUp(settings(), file));
  program
    .command("restore <file>")
    .description("fill an empty index from a backup")
    .option("--optouts <file>", "a newer opt-out list, as `optout list` prints it")
    .option("--continue", "keep the log and the feeds' epoch; only for the newest backup")
    .option("--published <url-or-folder>", "what --continue compares the backup with (default: --public-url)")
    .action(async (file: string, options) => (await backups()).restoreFrom(settings(), file, options));
  program
    .command("verify <url-or-folder>")
    .description("check that an index has not rewritten its history")
    .option("--state <file>", "what the last run saw", "mcp-trust.verify.json")
    .option("--key <key>", "the verifier key to expect, to pin it or to accept a new one")
    .option("--full", "read again what has not changed, and each event's own file")
    .option("--json", "print JSON")
    .action(async (index: string, options) =>
      (await import("../commands/index/verify.ts")).verify(settings(), index, options),
    );
  program
    .command("demo")
    .description("run the index on invented servers, with no network")
    .action(async () => (await import("../commands/index/demo.ts")).demo(settings()));
}
