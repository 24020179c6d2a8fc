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
const PLACEHOLDER = /[{<[]|\$\w|%7B|%3C|=(?:your[-_ ]|x{3,}$|\.{2,}$|…|\*{3})/i;
const ADDS_SERVER = /^\S+ mcp add(?:-json)? /;

function urlOf(written: string, runs?: PackageTarget): PastedUrl {
  const [address = "", query] = written.split(/\?(.*)/s);
  // A list in brackets, or JSON, is a value that someone has filled in.
  const kept = query?.split("&").filter((part) => !PLACEHOLDER.test(part.replace(/\[\]=|=(?:\{"|%7B%22|\[\W).*/, "=")));
  return { kind: "url", url: kept?.length ? `${address}?${kept.join("&")}` : address, written, runs };
}

function readCommand(written: string[]): Pasted | null {
  const words = withScriptSplit(written);
  const line = installLine(words);
  const bridged = bridgeOf(words)?.url ?? "";
  if (WEB_URL.test(bridged)) return urlOf(bridged, line?.target);
  return line && { kind: "package", ...line };
}

/** As in `claude mcp add --transport http NAME URL`. A command to run may follow the name instead. */
function readAddCommand(words: string[]): Pasted | null {
  const start = words.findIndex((word, at) => at > 3 && (words[at - 1] === "--" || /^(?:npx|uvx|bunx)$/.test(word)));
  if (start !== -1) return readCommand(words.slice(start));
  const target = words.find((word) => WEB_URL.test(word) || word.startsWith("{"));
  return target ? readPasted(target) : null;
}

function readSnippet(text: string): Pasted | null {
  const [server, ...others] = serversInSnippet(text);
  if (!server) return null;
  if (others.some((other) => JSON.stringify(other) !== JSON.stringify(server))) return { kind: "several_servers" };
  const { url, command } = server;
  return url && WEB_URL.test(url) ? urlOf(unwrapped(url), installLine(command)?.target) : readCommand(command);
}

/** By its text alone: nothing is opened, run or asked. */
export function readPasted(pasted: string): Pasted {
  if (pasted.length > MAX_LENGTH) return { kind: "text", text: pasted };
  const whole = trimmed(pasted);
  const text = unwrapped(whole);
  const target = explicitPackage(text);
  if (target) return { kind: "package", target, doesMore: false };
  if (WEB_URL.test(text)) return /\shttps?:\/\//i.test(text) ? { kind: "several_servers" } : urlOf(text);
  // A new line starts a new command, unless a backslash continues the old one.
  const words = splitWords(text.replace(/(?<!\\\r?)\n/g, " ; "));
  const found = readSnippet(whole) ?? (ADDS_SERVER.test(text) ? readAddCommand(words) : readCommand(words));
  if (found) return found;
  if (LOCAL_PATH.test(text)) return { kind: "local_path" };
  return GIT_SOURCE.test(text) ? { kind: "git" } : { kind: "text", text };
}

/** For a reader that takes nothing but a URL. A host with no scheme is given https. */
export function pastedUrl(pasted: Pasted): PastedUrl | null {
  if (pasted.kind === "url") return pasted;
  const isHost = pasted.kind === "text" && /^(?:[\p{L}\d_-]+(?:\.[\p{L}\d_-]+)+|localhost|\[[\da-f:]+\])(?::\d+)?(?:[/?#]\S*)?$/iu.test(pasted.text);
  return isHost ? urlOf(`https://${pasted.text}`) : null;
}
