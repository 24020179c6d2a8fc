import type { Command } from "commander";
import type { Settings } from "../settings.ts";

const optOut = () => import("../commands/optout.ts");

export function addOptOutCommands(program: Command, settings: () => Settings): void {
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
}
