import { type Address, hostOf, type TypedUrl, typedUrl } from "@mcp-trust/core";
import { ecosystemOf, type PackageTarget, packageOf } from "@mcp-trust/sources/package-target";
import {
  addressesOf,
  type PastedUrl,
  pastedUrl,
  readPasted,
  roleOf,
  type UrlRole,
} from "@mcp-trust/sources/pasted";
import { parse } from "tldts";
import type { Question } from "../answer/shapes.ts";

export interface UrlTarget extends TypedUrl {
  /** What it is, unless the registry lists it. */
  kind: "url" | "git";
  role: UrlRole;
  host: string;
  pasted: PastedUrl;
  /** The ways in which the registry may list it, the exact one first. */
  addresses: [Address, ...Address[]];
  droppedQuery: boolean;
  looksLikeMcp: boolean;
}

export interface AskedPackage extends PackageTarget {
  /** Its line also fetches or runs something else. */
  doesMore?: true;
}

export type AskedTarget =
  AskedPackage | UrlTarget | { kind: "git" | "local_path" | "other"; namesSeveral?: true };

const GIT_HOSTS =
  /^(?:www\.|gist\.|raw\.)?(?:github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
const FILE_NAME = /^\S+\.(?:[cm]?[jt]s|py|exe|jar|bat|cmd|ps1|tgz|tar\.gz|whl|mcpb)$/i;
const OWNER_AND_REPOSITORY = /^[\w-]+\/[\w.-]+(?:#\S+)?$/;

function urlOf(pasted: PastedUrl | null, { action, ecosystem }: Question): AskedTarget {
  const typed = pasted && typedUrl(pasted.url);
  if (!typed) return { kind: "other" };
  const [url = "", shown = ""] = [typed.url, typed.shown].map((one) => one.split("?")[0]);
  const { hostname, pathname } = new URL(url);
  const addresses = addressesOf(pasted);
  const isRepository =
    /\.git\/?$/i.test(pathname) || (GIT_HOSTS.test(hostname) && !pathname.startsWith("/api/"));
  const isCalledMcp = /(?<![a-z])mcp|model context protocol/i.test(action ?? "") || ecosystem === "mcp";
  const role = roleOf(url);
  const isMcpLike = /\/(?:mcp|sse)/i.test(pathname) || hostname.startsWith("mcp.") || isCalledMcp;
  return {
    kind: isRepository ? "git" : "url",
    url,
    shown,
    role,
    host: hostOf(new URL(url)),
    pasted,
    addresses,
    droppedQuery: addresses[0].normalised !== url,
    looksLikeMcp: (role === "endpoint" || role === "domain") && (isMcpLike || pasted.isConfigured),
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

/** A bare name. The action may add an ecosystem, but takes none away: "python" may be what the package is for. */
function bareTarget(text: string, { action = "", ecosystem }: Question): AskedTarget {
  const isGiven = ecosystem !== undefined && ecosystem !== "mcp";
  // `server.js` is a file to run, and `chart.js` a package to install.
  if (!isGiven && FILE_NAME.test(text) && !/install/i.test(action)) return { kind: "local_path" };
  const found = packageOf(text, isGiven ? (ecosystemOf(ecosystem) ?? "other") : undefined);
  if (!found)
    return { kind: FILE_NAME.test(text) ? "local_path" : OWNER_AND_REPOSITORY.test(text) ? "git" : "other" };
  const mentioned =
    isGiven || text.startsWith("@") ? [] : action.split(/\W+/).flatMap((word) => ecosystemOf(word) ?? []);
  return { ...found, ecosystems: [...new Set([...found.ecosystems, ...mentioned])] };
}

/** By its text alone: nothing is opened or asked. */
export function classify({ target, action, ecosystem }: Question): AskedTarget {
  const question = { target, action, ecosystem: ecosystem?.trim().toLowerCase() || undefined };
  const pasted = readPasted(target);
  if (pasted.kind === "url") return urlOf(pasted, question);
  if (pasted.kind === "package")
    return pasted.doesMore ? { ...pasted.target, doesMore: true } : pasted.target;
  if (pasted.kind === "several_servers") return { kind: "other", namesSeveral: true };
  if (pasted.kind !== "text") return { kind: pasted.kind };
  // `socket.io` is a package once its ecosystem is given.
  const isName = ecosystemOf(question.ecosystem) !== undefined && !/[/:]/.test(pasted.text);
  if (!isName && startsWithHost(pasted.text)) return urlOf(pastedUrl(pasted), question);
  return bareTarget(pasted.text, question);
}
