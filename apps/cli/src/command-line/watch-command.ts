import { type Command, Option } from "commander";
import { INSTALLED_HELP, LOCK_HELP } from "./checker-commands.ts";
import { repeated, withCredentialOptions } from "./credential-options.ts";
import type { Settings } from "./settings.ts";

/** Apart from the other checker commands, whose bundle is tuned for a run that lasts a moment. */
export function addWatchCommand(program: Command, settings: () => Settings): void {
  const command = program
    .command("watch [target...]")
    .description("keep comparing servers with the lock file, and tell of changes and outages")
    .option("--every <duration>", "between looks", "15m")
    .addOption(new Option("--once", "look once, send what waits and exit, as for cron").conflicts("every"))
    .option("--state <file>", "what was told already, and what waits to be sent", "mcp-trust.watch.json")
    .option("--installed", INSTALLED_HELP)
    .option("--baseline <file>", LOCK_HELP)
    .option("--fail-on <severity>", "the mildest change to tell of", "wording")
    .option("--index <url>", "probe nothing, and follow this index's feed")
    .option("--index-key <key>", "the verifier key of its log, to pin it or to accept a new one")
    .optionsGroup("Channels:")
    .addOption(
      new Option("--webhook <url>", "post JSON, signed with MCP_TRUST_WEBHOOK_SECRET").env(
        "MCP_TRUST_WEBHOOK",
      ),
    )
    .addOption(new Option("--slack <url>", "post to this incoming webhook").env("MCP_TRUST_SLACK"))
    .addOption(
      new Option("--mail-to <address>", "send mail through --smtp-url; may be repeated")
        .env("MCP_TRUST_MAIL_TO")
        .argParser(repeated),
    )
    .option("--test", "send a test notice on each channel, and exit");
  withCredentialOptions(command).action(async (targets: string[], options) => {
    const { failsOnUnreadableLock } = await import("../commands/checker/pins.ts");
    const { watch } = await import("../commands/watch/watch.ts");
    await watch(settings(), targets, options).catch(failsOnUnreadableLock);
  });
}
