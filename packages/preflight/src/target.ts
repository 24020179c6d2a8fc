import { normaliseUrl, type TypedUrl, typedUrl } from "@mcp-trust/core";
import { parse } from "tldts";
import type { Question } from "./shapes.ts";

export type Ecosystem = "npm" | "pypi";

export interface PackageTarget {
  kind: "package";
  name: string;
  /** Null unless it is exact. */
  version: string | null;
  /** Both, when nothing tells which is meant. None, for one that we do not look up. */
  ecosystems: Ecosystem[];
}

export interface UrlTarget extends TypedUrl {
  /** What it is, unless the registry lists it. */
  kind: "url" | "git";
  /** The ways in which the registry may list it, the exact one first. */
  spellings: string[];
  droppedQuery: boolean;
  looksLikeMcp: boolean;
}

export type Target = PackageTarget | UrlTarget | { kind: "git" | "local_path" | "other" };

const ECOSYSTEMS = new Map<string, Ecosystem>([
  ...["npm", "node", "npx", "pnpm", "yarn", "bun", "bunx"].map((word) => [word, "npm"] as const),
  ...["pypi", "python", "pip", "pip3", "pipx", "uv", "uvx", "poetry"].map((word) => [word, "pypi"] as const),
]);
const LOCAL_PATH = /^(?:\.{1,2}(?:[\\/]|$)|[~/\\]|[a-z]:[\\/]|file:|\$\w+\/|%\w+%)/i;
const GIT_SOURCE = /^(?:git(?:\+\w+)?:|ssh:|git@|(?:github|gitlab|bitbucket|gist):)|\.git(?:[#@]\S*)?\/?$/i;
const GIT_HOSTS =
  /^(?:www\.|gist\.|raw\.)?(?:github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
/** With one package and nothing after it: further words could name anything, such as a URL to connect to. */
const COMMAND = /^(\w+) (?:(?:install|i|add|run|dlx|exec|tool|pip|-y|--yes|-g|-D|-U) )*(\S+)$/;
const PACKAGE_PAGE =
  /^https?:\/\/(?:www\.)?(?:(npm)js\.com\/package|(pypi)\.org\/project)\/((?:@[^/]+\/)?[^/?#]+)(?:\/(?:v\/)?([^/?#]+))?/i;
const PACKAGE =
  /^((?:@[\w.-]+\/)?[a-z\d_][\w.-]{0,213})(?:\[[\w,-]*\])?(?:(@|===?)([\w.+!*^~<>=-]+)|([<>~!][\w.,*<>=!]+))?$/i;
const EXACT_VERSION = /^v?\d+(?:\.\d+)*(?:[-+.!]?[a-z\d][\w.+-]*)?$/i;

function packageOf(text: string, hint: Ecosystem | "other" | undefined): PackageTarget | null {
  const [, name, operator, version = "", range] = PACKAGE.exec(text) ?? [];
  if (!name || /\.(?:tgz|tar\.gz|whl|zip)$/i.test(text)) return null;
  const isPython = range !== undefined || operator?.startsWith("=");
  const told = hint ?? (isPython ? "pypi" : name.startsWith("@") || operator ? "npm" : undefined);
  // For npm, `1.2` is a range.
  const isPartial = /\.[x*]/i.test(version) || (told === "npm" && !/^v?\d+\.\d+\.\d/.test(version));
  return {
    kind: "package",
    name,
    version: EXACT_VERSION.test(version) && !isPartial ? version.replace(/^v/, "") : null,
    ecosystems: told === "other" ? [] : told ? [told] : ["npm", "pypi"],
  };
}

/** A package in a form that names its own ecosystem. */
function explicitPackage(text: string): PackageTarget | null {
  const [, tool = "", argument = ""] =
    COMMAND.exec(text) ?? /^(?:pkg:)?(npm|pypi)[:/](\S+)$/i.exec(text) ?? [];
  const isOwnerAndRepo = /^(?:npm|pypi)\//i.test(text);
  const ecosystem = ECOSYSTEMS.get(tool.toLowerCase());
  if (ecosystem && !isOwnerAndRepo) return packageOf(argument.replace(/^%40/, "@"), ecosystem);
  const [, npm, pypi, name, version] = PACKAGE_PAGE.exec(text) ?? [];
  return npm || pypi ? packageOf(`${name}${version ? `@${version}` : ""}`, npm ? "npm" : "pypi") : null;
}

function urlOf(text: string, { action, ecosystem }: Question): UrlTarget | null {
  const typed = typedUrl(text);
  if (!typed) return null;
  const [url = "", shown = ""] = [typed.url, typed.shown].map((one) => one.split("?")[0]);
  const { hostname, pathname } = new URL(url);
  const asListed = normaliseUrl(text.includes("://") ? text : `https://${text}`).normalised;
  const isRepository = GIT_SOURCE.test(url) || (GIT_HOSTS.test(hostname) && !pathname.startsWith("/api/"));
  const isCalledMcp =
    /(?<![a-z])mcp|model context protocol/i.test(action ?? "") || ecosystem?.toLowerCase() === "mcp";
  return {
    kind: isRepository ? "git" : "url",
    url,
    shown,
    spellings: [...new Set([asListed, typed.url, url])],
    droppedQuery: asListed !== url,
    looksLikeMcp: /\/(?:mcp|sse)/i.test(pathname) || hostname.startsWith("mcp.") || isCalledMcp,
  };
}

/** `io.github.you/server` is a registry name, though it reads like a host and a path. */
function startsWithHost(text: string): boolean {
  const [authority = ""] = text.split(/[/?#]/);
  if (/[\s@]/.test(authority) || /^(?:io\.github|com)\./i.test(authority)) return false;
  const { isIcann, isIp, domain, hostname } = parse(authority);
  return Boolean(
    (isIcann && domain) ||
      isIp ||
      /(?:^|\.)localhost$|^mcp\./.test(hostname ?? "") ||
      /:\d+$/.test(authority),
  );
}

/** By its text alone: nothing is opened or asked. */
export function classify(question: Question): Target {
  const text = question.target.trim();
  const given = question.ecosystem?.trim().toLowerCase() || undefined;
  const named = ECOSYSTEMS.get(given ?? "");
  if (LOCAL_PATH.test(text)) return { kind: "local_path" };
  const explicit = explicitPackage(text);
  if (explicit) return explicit;
  if (/^https?:\/\//i.test(text)) return urlOf(text, question) ?? { kind: "other" };
  if (GIT_SOURCE.test(text)) return { kind: "git" };
  const isName = named !== undefined && !text.includes("/");
  if (!isName && startsWithHost(text)) return urlOf(text, question) ?? { kind: "other" };
  const hinted = question.action
    ?.toLowerCase()
    .split(/\W+/)
    .find((word) => ECOSYSTEMS.has(word));
  const hint = given && given !== "mcp" ? (named ?? "other") : ECOSYSTEMS.get(hinted ?? "");
  return packageOf(text, hint) ?? { kind: /^[\w-]+\/[\w.-]+(?:#\S+)?$/.test(text) ? "git" : "other" };
}
