import { messageOf, UserError, VERSION, visible } from "@mcp-trust/core";
import { Command, CommanderError, Option } from "commander";
import { readSettings, SETTINGS, type Settings, UsageError, variableOf } from "./settings.ts";

const EXIT_FAILURE = 1;
const EXIT_USAGE = 3;

const program = new Command("mcp-trust")
  .description("Probes remote MCP servers read-only, grades them and publishes what changed.")
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError(false);

const flags = new Map<string, string>();
for (const setting of Object.values(SETTINGS)) {
  const option = new Option(`--${setting.flag} <value>`, `${setting.help} [${variableOf(setting)}]`);
  program.addOption(option.helpGroup("Settings, for any command:"));
  program.on(`option:${setting.flag}`, (value: string) => {
    const earlier = setting.isList ? flags.get(setting.flag) : undefined;
    flags.set(setting.flag, earlier ? `${earlier},${value}` : value);
  });
}

function settings(): Settings {
  return readSettings(flags, process.env);
}

// Each command loads its own code, so that none pays for another's database, queue or web server.
const services = () => import("./commands/services.ts");
const optOut = () => import("./commands/optout.ts");
const backups = () => import("./commands/backup.ts");

program
  .command("run")
  .description("scheduler, workers and web server in one process")
  .action(async () => (await services()).run(settings(), { scheduler: true, worker: true, web: true }));
program
  .command("crawl")
  .description("import, probe each due endpoint once, and exit")
  .action(async () => (await import("./commands/crawl.ts")).crawl(settings()));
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
  .command("export <dir>")
  .description("write the pages and feeds as files")
  .action(async (dir: string) => (await import("./commands/export.ts")).exportTo(settings(), dir));
program
  .command("status")
  .description("what is due, how late, and the last import")
  .option("--json", "print JSON")
  .action(async (options) => (await import("./commands/status.ts")).status(settings(), options));

const optOuts = program.command("optout").description("the hosts that are never contacted or published");
optOuts
  .command("add <host-or-url...>")
  .description("exclude a whole host and delete all that is held about it")
  .option("-y, --yes", "do not ask first")
  .action(async (targets: string[], options) => (await optOut()).add(settings(), targets, options));
optOuts
  .command("remove <host-or-url...>")
  .description("let a host back in with the next import")
  .action(async (targets: string[]) => (await optOut()).remove(settings(), targets));
optOuts
  .command("list")
  .description("print the list, one host to a line")
  .action(async () => (await optOut()).list(settings()));

program
  .command("waive [tool-hash] [kind]")
  .description("waive a flag for one tool definition; with no arguments, list the waivers")
  .option("--reason <text>", "why the flag is wrong; it is published")
  .option("--remove", "end the waiver")
  .action(async (toolHash, kind, options) =>
    (await import("./commands/waive.ts")).waive(settings(), toolHash, kind, options),
  );

const pins = () => import("./commands/pins.ts");
const lockFile = new Option("--baseline <file>", "the lock file").default("mcp-trust.lock.json");
program
  .command("baseline <target...>")
  .description("pin what these servers offer now in a lock file")
  .addOption(lockFile)
  .action(async (targets: string[], options) => (await pins()).baseline(settings(), targets, options));
program
  .command("drift [target...]")
  .description("compare live servers with the lock file: exit 0 unchanged, 1 changed, 2 not measured")
  .addOption(lockFile)
  .option("--fail-on <severity>", "the mildest change that fails", "wording")
  .addOption(
    new Option("--format <format>", "of the report").choices(["text", "markdown", "json"]).default("text"),
  )
  .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
  .action(async (targets: string[], options) => (await pins()).drift(settings(), targets, options));

program
  .command("backup <file>")
  .description("write the whole index to one file, also while it runs")
  .action(async (file: string) => (await backups()).backUp(settings(), file));
program
  .command("restore <file>")
  .description("fill an empty index from a backup")
  .option("--optouts <file>", "a newer opt-out list, as `optout list` prints it")
  .action(async (file: string, options) => (await backups()).restoreFrom(settings(), file, options));
program
  .command("demo")
  .description("run the index on invented servers, with no network")
  .action(async () => (await import("./commands/demo.ts")).demo(settings()));

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  console.error(`mcp-trust: ${visible(messageOf(error))}`);
  if (!(error instanceof UserError) && process.env.MCP_TRUST_LOG_LEVEL === "debug") console.error(error);
  return error instanceof UsageError ? EXIT_USAGE : EXIT_FAILURE;
}

// A reader such as `head` may leave early.
process.stdout.on("error", () => {});
process.stderr.on("error", () => {});
await program.parseAsync().catch((error: unknown) => {
  process.exitCode = exitCodeFor(error);
});
// Nothing may keep us alive now, such as a connection to a Redis that is down.
process.stdout.write("", () => process.exit());
