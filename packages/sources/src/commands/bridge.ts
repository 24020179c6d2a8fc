import { programOf, splitWords, withValuesApart } from "./words.ts";

/** A program that a client runs over stdio, and that passes each message on to a remote server. */
export interface Bridge {
  /** As written, so it may be or hold a variable. */
  url: string;
  headers: Record<string, string>;
  /** It is told to speak HTTP+SSE and nothing else. */
  sseOnly: boolean;
}

const BRIDGES = /^(?:mcp-remote(?:-client)?|r?mcp[-_]proxy(?:-[\w-]+)?|supergateway|fastmcp-remote)$/;
const BRIDGE_SCRIPT = /[\\/](?:mcp-remote|supergateway)[\\/]dist[\\/]/;
const URL_OR_VARIABLE = /^(?:https?:\/\/|\$|\{env:|%\w+%)/i;
/** Flags whose value may look like a URL or a variable, and is not the server. */
const OTHER_VALUE =
  /^--(?:resource|static-oauth-[\w-]+|[\w-]*(?:token|auth|base|issuer|proxy)-?url|[\w-]*(?:key|token|secret|id|profile|region|host|origin|cors))$/i;
/** What follows one of these is a local server, which the bridge offers over HTTP. */
const SERVES_LOCAL = /^(?:--(?:stdio|shell|named-server(?:-config)?)|npx|uvx|node|python3?|docker)$/;

/** FastMCP is a bridge only when it is told to run a URL. Mostly it runs a local file. */
function startsBridge(word: string, at: number, command: string[]): boolean {
  if (programOf(word) === "fastmcp")
    return command[at + 1] === "run" && /^https?:/i.test(command[at + 2] ?? "");
  return BRIDGES.test(programOf(word)) || BRIDGE_SCRIPT.test(word);
}

/** How many words a header flag takes, and the header. mcp-proxy takes the name and the value apart. */
function headerAt(flag: string, first = "", second = ""): [number, string, string] | null {
  if (flag === "--oauth2Bearer") return [1, "Authorization", `Bearer ${first}`];
  if (!/^(?:-H|--headers?)$/.test(flag)) return null;
  const [name = "", value] = first.split(/:(.*)/s);
  return value === undefined ? [2, first, second] : [1, name.trim(), value.trim()];
}

/** Null when the command runs no bridge to a remote server. It is only read, never run. */
export function bridgeOf(written: string[]): Bridge | null {
  // A launcher such as ssh or nix-shell takes the bridge's whole line as one word.
  const command = written.flatMap((word) =>
    splitWords(word).some(startsBridge) ? splitWords(word) : [word],
  );
  const start = command.findIndex(startsBridge);
  if (start === -1) return null;
  const words = withValuesApart(command.slice(start + 1)).map((word) =>
    word.replace(/^(["'])(.*)\1$/s, "$2"),
  );
  const headers: [string, string][] = [];
  let url: string | undefined;
  let sseOnly = false;
  for (let at = 0; at < words.length; at++) {
    const [word = "", next = "", afterNext] = words.slice(at, at + 3);
    const header = headerAt(word, next, afterNext);
    if (header) {
      headers.push([header[1], header[2]]);
      at += header[0];
    } else if (url === undefined && SERVES_LOCAL.test(programOf(word))) return null;
    else if (URL_OR_VARIABLE.test(word)) url ??= word;
    else if (word === "--sse" || (word === "--transport" && /^sse(?:-only)?$/.test(next))) sseOnly = true;
    else if (OTHER_VALUE.test(word)) at++;
  }
  return url === undefined ? null : { url, headers: Object.fromEntries(headers), sseOnly };
}
