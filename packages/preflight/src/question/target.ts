import { normaliseUrl, type TypedUrl, typedUrl } from "@mcp-trust/core";
import {
  ecosystemOf,
  explicitPackage,
  type PackageTarget,
  packageOf,
} from "@mcp-trust/sources/package-target";
import { parse } from "tldts";
import type { Question } from "../answer/shapes.ts";

export interface UrlTarget extends TypedUrl {
  /** What it is, unless the registry lists it. */
  kind: "url" | "git";
  /** The ways in which the registry may list it, the exact one first. */
  spellings: string[];
  droppedQuery: boolean;
  looksLikeMcp: boolean;
}

export type AskedTarget = PackageTarget | UrlTarget | { kind: "git" | "local_path" | "other" };

const LOCAL_PATH = /^(?:\.{1,2}(?:[\\/]|$)|[~/\\]|[a-z]:[\\/]|file:|\$\w+\/|%\w+%)/i;
const GIT_SOURCE = /^(?:git(?:\+\w+)?:|ssh:|git@|(?:github|gitlab|bitbucket|gist):)|\.git(?:[#@]\S*)?\/?$/i;
const GIT_HOSTS =
  /^(?:www\.|gist\.|raw\.)?(?:github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
const FILE_NAME = /^\S+\.(?:[cm]?[jt]s|py|exe|jar|bat|cmd|ps1|tgz|tar\.gz|whl|mcpb)$/i;
const OWNER_AND_REPOSITORY = /^[\w-]+\/[\w.-]+(?:#\S+)?$/;

function urlOf(text: string, { action, ecosystem }: Question): UrlTarget | null {
  const typed = typedUrl(text);
  if (!typed) return null;
  const [url = "", shown = ""] = [typed.url, typed.shown].map((one) => one.split("?")[0]);
  const { hostname, pathname } = new URL(url);
  const asListed = normaliseUrl(text.includes("://") ? text : `https://${text}`).normalised;
  const isRepository = GIT_SOURCE.test(url) || (GIT_HOSTS.test(hostname) && !pathname.startsWith("/api/"));
  const isCalledMcp = /(?<![a-z])mcp|model context protocol/i.test(action ?? "") || ecosystem === "mcp";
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
  const isTelling = /(?:^|\.)localhost$|^mcp\./.test(hostname ?? "") || /:\d+$/.test(authority);
  return isTelling || Boolean(isIp || (isIcann && domain));
}

/** A bare name, which the ecosystem or the action may explain. */
function bareTarget(text: string, { action = "", ecosystem }: Question): AskedTarget {
  const isGiven = ecosystem !== undefined && ecosystem !== "mcp";
  // `server.js` is a file to run, and `chart.js` a package to install.
  if (!isGiven && FILE_NAME.test(text) && !/install/i.test(action)) return { kind: "local_path" };
  const hint = isGiven
    ? (ecosystemOf(ecosystem) ?? "other")
    : action.split(/\W+/).map(ecosystemOf).find(Boolean);
  const found = packageOf(text, hint);
  if (found) return found;
  return { kind: FILE_NAME.test(text) ? "local_path" : OWNER_AND_REPOSITORY.test(text) ? "git" : "other" };
}

/** By its text alone: nothing is opened or asked. */
export function classify({ target, action, ecosystem }: Question): AskedTarget {
  const text = target.trim();
  const question = { target: text, action, ecosystem: ecosystem?.trim().toLowerCase() || undefined };
  if (LOCAL_PATH.test(text)) return { kind: "local_path" };
  const explicit = explicitPackage(text);
  if (explicit) return explicit;
  if (/^https?:\/\//i.test(text)) return urlOf(text, question) ?? { kind: "other" };
  if (GIT_SOURCE.test(text)) return { kind: "git" };
  // `socket.io` is a package once its ecosystem is given.
  const isName = ecosystemOf(question.ecosystem) !== undefined && !/[/:]/.test(text);
  if (!isName && startsWithHost(text)) return urlOf(text, question) ?? { kind: "other" };
  return bareTarget(text, question);
}
