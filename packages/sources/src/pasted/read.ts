import { type Address, normaliseUrl, typedUrl } from "@mcp-trust/core";
import { bridgeOf } from "../commands/bridge.ts";
import { explicitPackage, type PackageTarget } from "../commands/package-target.ts";
import { installLine } from "../commands/run-package.ts";
import { splitWords, withScriptSplit } from "../commands/words.ts";
import { serversInSnippet } from "./snippet.ts";
import { trimmed, unwrapped } from "./unwrap.ts";

export interface PastedUrl {
  kind: "url";
  /** Less any parameter whose value is a placeholder. */
  url: string;
  /** With those, since a registry may list it so. */
  written: string;
  /** It stood in a command or a config, as that of an MCP server. */
  isConfigured: boolean;
  /** More came with it, which may send headers or run a program. */
  isPart: boolean;
  /** The package of the bridge that the line would run. */
  runs?: PackageTarget;
}

export type Pasted =
  | PastedUrl
  /** With `doesMore`, the line also fetches or runs something else, or names a URL. */
  | { kind: "package"; target: PackageTarget; doesMore: boolean }
  | { kind: "git" | "local_path" | "several_servers" }
  /** A host, a name or words. Which it is depends on what its reader knows. */
  | { kind: "text"; text: string };

const MAX_LENGTH = 16_384;
const LOCAL_PATH = /^(?:\.{1,2}(?:[\\/]|$)|[~/\\]|[a-z]:[\\/]|file:|\$\w+\/|%\w+%)/i;
const GIT_SOURCE = /^(?:git(?:\+\w+)?:|ssh:|git@|(?:github|gitlab|bitbucket|gist):)|\.git(?:[#@]\S*)?\/?$/i;
const WEB_URL = /^https?:\/\//i;
const HOST =
  /^(?:[\p{L}\d_-]+(?:\.[\p{L}\d_-]+)+|localhost|[\w-]+(?=:\d)|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)/iu;
/** A space ends a URL, except in a placeholder or a folder's name. So does the end of a JSON string. */
const URL_ITSELF = /^(?:[<{][^<>{}]*[>}]|(?!",)\S| (?=[\w-]+\/))+/;
const LABEL = /^[\w ]{1,30}:\s+(?=\W?https?:\/\/)/;
const PLACEHOLDER =
  /=.*(?:(?:[{<]|%7B|%3C)[\w$]|\[[a-z][\w -]*\]|\$[a-z_])|=(?:your[-_ ]|x{3,}$|\.{2,}$|…|\*{3})/i;
const ADDS_SERVER = /^\S+ mcp add(?:-json)? /;

function urlOf(written: string, isConfigured: boolean, runs?: PackageTarget): PastedUrl {
  const [address = "", query] = written.split(/\?(.*)/s);
  const kept = query?.split("&").filter((part) => !PLACEHOLDER.test(part.slice(0, 200)));
  return {
    kind: "url",
    url: kept?.length ? `${address}?${kept.join("&")}` : address,
    written,
    isConfigured,
    isPart: isConfigured,
    runs,
  };
}

function readUrl(text: string): Pasted {
  if (/[\s,]["'<]?https?:\/\//i.test(text.replace(/\?\S*/, ""))) return { kind: "several_servers" };
  const url = unwrapped(URL_ITSELF.exec(text)?.[0] ?? text);
  return { ...urlOf(url, false), isPart: url !== text };
}

function readCommand(written: string[]): Pasted | null {
  const words = withScriptSplit(written);
  const line = installLine(words);
  const bridged = bridgeOf(words)?.url ?? "";
  if (WEB_URL.test(bridged)) return urlOf(bridged, true, line?.target);
  return line && { kind: "package", ...line };
}

/** As in `claude mcp add --transport http NAME URL`. A command to run may follow the name instead. */
function readAddCommand(words: string[]): Pasted | null {
  const start = words.findIndex(
    (word, at) => at > 3 && (words[at - 1] === "--" || /^(?:npx|uvx|bunx)$/.test(word)),
  );
  if (start !== -1) return readCommand(words.slice(start));
  const target = words.find((word) => WEB_URL.test(word) || word.startsWith("{"));
  if (!target) return null;
  return WEB_URL.test(target) ? urlOf(target, true) : readSnippet(target);
}

function readSnippet(text: string): Pasted | null {
  const [server, ...others] = serversInSnippet(text);
  if (!server) return null;
  if (others.some((other) => JSON.stringify(other) !== JSON.stringify(server)))
    return { kind: "several_servers" };
  const { url, command } = server;
  return url && WEB_URL.test(url)
    ? urlOf(unwrapped(url), true, installLine(command)?.target)
    : readCommand(command);
}

/** By its text alone: nothing is opened, run or asked. */
export function readPasted(pasted: string): Pasted {
  if (pasted.length > MAX_LENGTH) return { kind: "text", text: pasted };
  const whole = trimmed(pasted);
  const text = unwrapped(whole.replace(LABEL, ""));
  const target = explicitPackage(text);
  if (target) return { kind: "package", target, doesMore: false };
  const opening = text.replace(/^["'<`]/, "");
  if (WEB_URL.test(opening)) return readUrl(opening);
  // A new line starts a new command, unless a backslash continues the old one.
  const words = splitWords(text.replace(/(?<!\\\r?)\n/g, " ; "));
  const found =
    readSnippet(whole) ??
    readSnippet(text) ??
    (ADDS_SERVER.test(text) ? readAddCommand(words) : readCommand(words));
  if (found) return found;
  if (LOCAL_PATH.test(text)) return { kind: "local_path" };
  return GIT_SOURCE.test(text) ? { kind: "git" } : { kind: "text", text };
}

/** The URL that was pasted. A host with no scheme is given https. */
export function pastedUrl(pasted: Pasted): PastedUrl | null {
  if (pasted.kind === "url") return pasted;
  const isHost = pasted.kind === "text" && HOST.test(pasted.text) && !/^[^?]*\s/.test(pasted.text);
  return isHost ? urlOf(`https://${pasted.text}`, false) : null;
}

/** For a command that takes nothing but a URL or a host, and reads that itself. Empty when there is none. */
export function urlIn(text: string): string {
  const pasted = readPasted(text);
  if (pasted.kind === "url") return pasted.url;
  return pasted.kind === "text" ? urlOf(pasted.text, false).url : "";
}

/** The ways in which a registry may list it: as it was written, then without placeholders and credentials. */
export function addressesOf({ written, url }: PastedUrl): [Address, ...Address[]] {
  const plain = typedUrl(url)?.url;
  const exact = normaliseUrl(written);
  return plain === undefined || plain === exact.normalised ? [exact] : [exact, normaliseUrl(plain)];
}

/** The same for any text. None when it holds no URL or host. */
export function addressesIn(text: string): Address[] {
  const pasted = pastedUrl(readPasted(text));
  return (pasted ? addressesOf(pasted) : []).filter(({ problem }) => problem !== "invalid");
}
