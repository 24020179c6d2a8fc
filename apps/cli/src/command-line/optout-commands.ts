import type { Command } from "commander";
import type { Settings } from "./settings.ts";

const optOut = () => import("../commands/optout/manage.ts");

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
    .command("approve <host-or-url>")
    .description("take a request as proven; a URL on a shared host excludes only what was named with it")
    .option("-y, --yes", "do not ask first")
    .action(async (target: string, options) => (await optOut()).approve(settings(), target, options));
  optOuts
    .command("reject <host-or-url>")
    .description("turn a request down, and list again what it suspended")
    .action(async (target: string) => (await optOut()).reject(settings(), target));
  optOuts
    .command("remove-note <url>")
    .description("take an operator's note off the report of this endpoint")
    .action(async (url: string) => (await optOut()).takeNoteDown(settings(), url));
  optOuts
    .command("list")
    .description("print the list, one host to a line, and behind # the open requests and their deadlines")
    .action(async () => (await optOut()).list(settings()));
  optOuts
    .command("load <file>")
    .description("add a list that `optout list` printed")
    .option("-y, --yes", "do not ask first")
    .action(async (file: string, options) => (await optOut()).load(settings(), file, options));
  optOuts
    .command("ingest [file]")
    .description("take one mail, from a file or standard input")
    .action(async (file?: string) => (await import("../commands/optout/ingest.ts")).ingest(settings(), file));
}
