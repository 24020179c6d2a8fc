import { messageOf, UsageError, UserError, VERSION, visible } from "@mcp-trust/core";
import { Command, CommanderError, Option } from "commander";
import { readSettings, SETTINGS, type Settings, variableOf } from "./settings.ts";

const EXIT_FAILURE = 1;
const EXIT_USAGE = 3;
/** For `card`, as in the tool that it replaces: 1 is kept for a broken MUST. */
const EXIT_CARD_NOT_CHECKED = 2;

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

const isCard = (): boolean => (program.args[0] ?? process.argv[2]) === "card";

function settings(): Settings {
  // `card` takes milliseconds too, as the tool that it replaces does.
  const timeout = flags.get("timeout");
  if (isCard() && /^\d+$/.test(timeout ?? "")) flags.set("timeout", `${timeout}ms`);
  return readSettings(flags, process.env);
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  console.error(`mcp-trust: ${visible(messageOf(error))}`);
  if (!(error instanceof UserError) && process.env.MCP_TRUST_LOG_LEVEL === "debug") console.error(error);
  return error instanceof UsageError ? EXIT_USAGE : EXIT_FAILURE;
}

export type AddCommands = (program: Command, settings: () => Settings) => void;

export async function runProgram(groups: AddCommands[]): Promise<void> {
  for (const addCommands of groups) addCommands(program, settings);
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});
  await program.parseAsync().catch((error: unknown) => {
    const code = exitCodeFor(error);
    process.exitCode = code !== 0 && isCard() ? EXIT_CARD_NOT_CHECKED : code;
  });
  // Nothing may keep us alive now, such as a connection to a Redis that is down.
  process.stdout.write("", () => process.exit());
}
