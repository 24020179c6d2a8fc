import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { formatDuration, MINUTE, messageOf, UserError } from "@mcp-trust/core";
import type { Browser } from "@mcp-trust/engine/oauth";
import { notice } from "../../formats/output.ts";

const PATIENCE_MS = 5 * MINUTE;
const OPENERS: Record<string, string[]> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** The URL has been printed too, so a machine with no browser is no error. */
function openInBrowser(url: URL): void {
  const { BROWSER } = process.env;
  const [program = "xdg-open", ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(program, [...args, url.href], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

/** Listens on loopback for the user's return from the sign-in page, until the process ends. */
export async function userBrowser(port: number, opens: boolean): Promise<Browser> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening").catch((error: unknown) => {
    throw new UserError(`--callback-port cannot be used: ${messageOf(error)}`);
  });
  return {
    redirectUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`,
    authorize: (url) =>
      new Promise((resolve, reject) => {
        setTimeout(
          reject,
          PATIENCE_MS,
          new UserError(`nobody signed in within ${formatDuration(PATIENCE_MS)}`),
        );
        server.on("request", (request, response) => {
          const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
          // Any web page can send the browser here. Only the authorization server knows the state.
          const isOurs = query.get("state") === url.searchParams.get("state");
          response.writeHead(isOurs ? 200 : 404, { "content-type": "text/plain" });
          if (isOurs)
            response.end("You can close this tab and go back to the terminal.", () => resolve(query));
          else response.end();
        });
        notice(`To sign in, open ${url.href}`);
        if (opens) openInBrowser(url);
      }),
  };
}
