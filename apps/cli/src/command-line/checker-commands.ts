import { UsageError } from "@mcp-trust/core";
import { type Command, InvalidArgumentError, Option } from "commander";
import { notice } from "../formats/output.ts";
import { addLoginCommands, withCredentialOptions } from "./credential-options.ts";
import type { Settings } from "./settings.ts";

export const LOCK_HELP =
  "the lock file (mcp-trust.lock.json, or mcpreflight-baseline.json if only that is there)";

export const INSTALLED_HELP = "add the servers of the client configs of this user and this project";

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

/** The first format is the default. */
function withFormats(command: Command, ...formats: string[]): Command {
  const copy = (value: string, earlier: string[] = []): string[] => {
    if (formats.some((format) => value.startsWith(`${format}:`))) return [...earlier, value];
    throw new InvalidArgumentError(`Write FORMAT:FILE, with one of ${formats.join(", ")}.`);
  };
  return command
    .addOption(new Option("--format <format>", "of the report").choices(formats).default(formats[0]))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .option("--output <format:file>", "write the report to a file too; may be repeated", copy);
}

function methodOption(help: string): Option {
  return new Option("--method <GET|POST>", help).argParser((value) => {
    if (/^(?:get|post)$/i.test(value)) return value.toUpperCase();
    throw new InvalidArgumentError("It must be GET or POST.");
  });
}

/** mcpreflight ignores flags that it does not know. One with a word after it is refused: that may be its value. */
function withoutUnknownFlags(words: string[]): string[] {
  return words.filter((word, at) => {
    if (!word.startsWith("--")) return true;
    const [flag] = word.split("=");
    const next = words[at + 1];
    if (flag === word && next !== undefined && !next.startsWith("--"))
      throw new UsageError(`unknown option ${flag}`);
    notice(`mcp-trust: the unknown option ${flag} is ignored.`);
    return false;
  });
}

function addCheck(program: Command, settings: () => Settings): void {
  const command = program
    .command("check [target...]")
    .description("check URLs, client configs or servers in them, a server.json, a saved list or report")
    .option("--ignore <id[:tool]>", "leave out a finding, or one tool's part in it; may be repeated", collect)
    .option("--fail-on <what>", "fail on warn, flag or these finding ids too", collect)
    .option("--min-grade <grade>", "fail below this grade")
    .option("--wait <duration>", "keep trying a server that is still starting, as in 30s")
    .option("--save <file>", "save the report with its evidence, to judge it again offline")
    .option(
      "--index <url>",
      "compare the tools with those that this index saw, and add its registry findings",
    )
    .option("--installed", INSTALLED_HELP)
    .option("--baseline <file>", LOCK_HELP);
  withCredentialOptions(command);
  withFormats(command, "text", "markdown", "json", "sarif").action(async (targets: string[], options) =>
    (await import("../commands/checker/check.ts")).check(settings(), targets, options),
  );
  program
    .command("explain [id]")
    .description("what a finding means and how to fix it; with no id, list them all")
    .option("--page", "print every rule as Markdown")
    .action(async (id, options) => (await import("../commands/checker/explain.ts")).explain(id, options));
}

function addCard(program: Command, settings: () => Settings): void {
  const command = program
    .command("card <target>")
    .description("check the Server Cards and AI Catalog of an endpoint, a card's URL, a domain or a file")
    .option("--transport", "connect once, to compare with the live server and try a foreign Origin and Host")
    .option("--require-card", "exit 1 when there is no card")
    .option("--registry-name <name>", "the name that the card should have")
    .option("--card-url <url>", "read the card here")
    .option("--catalog-url <url>", "read the catalog here")
    .addHelpText(
      "after",
      "\nAlso --timeout MS for each request (10000), --registry URL to compare with its entry, and -V." +
        "\nExit 0: no MUST failed. 1: one did. 2: nothing answered, or a usage error.",
    );
  withFormats(command, "text", "markdown", "json", "sarif").action(async (target: string, options) =>
    (await import("../commands/checker/card.ts")).card(settings(), target, options),
  );
}

function addPins(program: Command, settings: () => Settings): void {
  const commands = {
    baseline: program
      .command("baseline [target...]")
      .description("pin what these servers offer now in a lock file"),
    drift: program
      .command("drift [target...]")
      .description("compare live servers with the lock file: exit 0 unchanged, 1 changed, 2 not measured")
      .option("--fail-on <severity>", "the mildest change that fails", "wording")
      .option("--index <url>", "compare the tools with those that this index saw, too"),
  };
  for (const name of ["baseline", "drift"] as const) {
    withCredentialOptions(commands[name]);
    withFormats(commands[name], "text", "markdown", "json")
      .option("--installed", INSTALLED_HELP)
      .option("--baseline <file>", LOCK_HELP)
      .addOption(methodOption("ask for an x402 challenge with this plain request too"))
      .allowUnknownOption()
      .action(async (words: string[], options) => {
        const pins = await import("../commands/checker/pins.ts");
        await pins[name](settings(), withoutUnknownFlags(words), options).catch(pins.failsOnUnreadableLock);
      });
  }
}

function addAccept(program: Command, settings: () => Settings): void {
  const command = program
    .command("accept <target>")
    .description("pin a change that drift showed, if the server still shows exactly that; else exit 1")
    .requiredOption("--hash <seenHash>", "as drift or a notice gave it")
    .requiredOption("--reason <text>", "why the change is approved; it is kept in the lock file")
    .option("--config <file>", "take the target's whole URL and its headers from this client config")
    .option("--baseline <file>", LOCK_HELP)
    .addOption(methodOption("ask for the pinned x402 challenge with this request"));
  withFormats(withCredentialOptions(command), "text", "markdown", "json").action(
    async (target: string, options) => {
      const pins = await import("../commands/checker/pins.ts");
      await pins.accept(settings(), target, options).catch(pins.failsOnUnreadableLock);
    },
  );
}

function addShow(program: Command, settings: () => Settings): void {
  program
    .command("show <url>")
    .description("print the tool list that an index saw on a day, as check and baseline read it")
    .requiredOption("--index <url>", "a running index, or its export on the web or in a folder")
    .option("--at <date>", "a UTC day such as 2026-03-01, or a time; by default the newest list")
    .addHelpText("after", "\nExit 0: printed. 1: the index has no list for that time. 2: it cannot be read.")
    .action(async (url: string, options) =>
      (await import("../commands/checker/show.ts")).show(settings(), url, options),
    );
}

function addPeerCommands(program: Command, settings: () => Settings): void {
  const peer = (usage: string, description: string): Command =>
    withFormats(program.command(usage).description(description), "markdown", "json")
      .allowUnknownOption()
      .allowExcessArguments();
  peer("schema <url>", "check the handshake and tool schemas, with mcpreflight's report").action(
    async (_, options, { args }: Command) =>
      (await import("../mcpreflight/schema.ts")).schema(settings(), withoutUnknownFlags(args), options),
  );
  peer("inspect <url>", "read an x402 payment challenge; nothing is signed or paid")
    .addOption(methodOption("of the request (GET)"))
    .action(async (_, options, { args }: Command) =>
      (await import("../mcpreflight/inspect.ts")).inspect(settings(), withoutUnknownFlags(args), options),
    );
}

export function addCheckerCommands(program: Command, settings: () => Settings): void {
  addCheck(program, settings);
  addCard(program, settings);
  addPins(program, settings);
  addAccept(program, settings);
  addShow(program, settings);
  addLoginCommands(program, settings);
  addPeerCommands(program, settings);
}
