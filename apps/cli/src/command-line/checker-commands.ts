import { type Command, Option } from "commander";
import type { Settings } from "../settings.ts";

export function addCheckerCommands(program: Command, settings: () => Settings): void {
  const pins = () => import("../commands/pins.ts");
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
}
