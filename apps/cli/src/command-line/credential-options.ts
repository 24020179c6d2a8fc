import type { Command } from "commander";
import type { Settings } from "./settings.ts";

export interface CredentialFlags {
  header?: string[];
  configHeaders?: boolean;
  allowEnv?: string[];
  login: boolean;
  requireTools?: boolean;
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** `checkerOptions` turns these into the engine's options. */
export function withCredentialOptions(command: Command): Command {
  return command
    .optionsGroup("Credentials:")
    .option(
      "--header <name: value>",
      "send this to the typed URL, with variables filled in; may be repeated",
      repeated,
    )
    .option("--config-headers", "send each config entry's own headers")
    .option(
      "--allow-env <variable=origin>",
      "let a config's header send this variable there; may be repeated",
      repeated,
    )
    .option("--no-login", "do not use what mcp-trust login stored")
    .option("--require-tools", "exit 2 when a server's whole tool list could not be read")
    .optionsGroup("Options:");
}

export function addLoginCommands(program: Command, settings: () => Settings): void {
  const commands = () => import("../commands/login/login.ts");
  program
    .command("login <url>")
    .description("sign in to a server with OAuth, for the checker commands")
    .option("--client-credentials", "sign in as a client, with no browser")
    .option("--client-id <id>", "a client that is registered already; its secret is MCP_TRUST_CLIENT_SECRET")
    .option("--issuer <url>", "the authorization server that you expect; it may be private")
    .option("--scope <scopes>", "ask for these instead of those that the server names")
    .option("--callback-port <port>", "of http://127.0.0.1:PORT/callback (any free one)")
    .option("--no-browser", "print the sign-in page's URL without opening it")
    .action(async (url: string, options) => (await commands()).login(settings(), url, options));
  program
    .command("logout <url>")
    .description("forget the tokens that login stored for a server")
    .action(async (url: string) => (await commands()).logout(url));
}
