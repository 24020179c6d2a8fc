import { statSync } from "node:fs";
import { homedir } from "node:os";
import { UsageError } from "@mcp-trust/core";
import { readPasted, roleOf, urlIn } from "@mcp-trust/sources/pasted";
import { readLock } from "../pins/lock-file.ts";
import { isUnreadable, type Skipped, type Target, urlTarget, type Warn, warnOfCredential } from "./target.ts";

/** These are never taken for a host, so that a mistyped file name contacts nobody. */
const LOOKS_LIKE_PATH = /^(?:[.~/\\-]|[a-z]:[\\/])|\\|\.(?:json[cl5]?|toml|txt|md|csv|ya?ml)$/i;
/** Any other word is the name of a server, and is never looked up as a host. */
const LOOKS_LIKE_HOST = /^(?:[^\s/]*[.[]|localhost(?:[/?]|$)|[^\s/]+:\d+(?:[/?]|$)|[\w-]+\/)/i;

export interface TargetOptions {
  /** Adds the servers of each client config on this machine and in this project. */
  installed?: boolean;
  /** The lock file, whose names may be given as targets. */
  baseline?: string;
}

type Entry = Target | Skipped;

export function isFile(input: string): boolean {
  if (input.includes("://")) return false;
  try {
    return (LOOKS_LIKE_PATH.test(input) && readPasted(input).kind !== "package") || statSync(input).isFile();
  } catch {
    return false;
  }
}

async function inFile(path: string): Promise<Entry[]> {
  return (await import("./file.ts")).targetsInFile(path);
}

/** A file that was found, and not named, may well be settings with no server in them. */
async function inConfigs(where: "project" | "machine"): Promise<Entry[]> {
  const { installedConfigs, projectConfigs } = await import("@mcp-trust/sources/clients");
  const { targetsInFile } = await import("./file.ts");
  const [cwd, { platform, env }] = [process.cwd(), process];
  const paths =
    where === "project" ? projectConfigs(cwd) : installedConfigs({ platform, env, cwd, home: homedir() });
  return (await Promise.all(paths.map((path) => targetsInFile(path, { onlyConfigs: true })))).flat();
}

function pinnedAs(name: string, { baseline }: TargetOptions): Entry[] {
  const pins = readLock(baseline).servers.filter((pin) => pin.name === name);
  return pins.map(({ id, url }) => {
    const target = urlTarget(url, { name });
    const skipped = "the lock file does not hold its whole URL: give its config too";
    return target?.id === id ? target : { name, skipped };
  });
}

/** Each server of that name: both, where the project's config has moved it since it was pinned. */
async function knownAs(name: string, options: TargetOptions): Promise<Entry[]> {
  const inProject = LOOKS_LIKE_HOST.test(name) ? [] : await inConfigs("project");
  const configured = inProject.filter((entry) => entry.name === name);
  const pinned = pinnedAs(name, options).filter((entry) => "id" in entry || configured.length === 0);
  return [...configured, ...pinned];
}

/** A line that installs or runs a package stands for a config's entry that does. */
function pastedTarget(input: string, which: string, warn: Warn): Entry {
  const pasted = readPasted(input);
  if (pasted.kind === "several_servers")
    throw new UsageError(`${which} names several servers: give each by itself, or save it and give the file`);
  if (pasted.kind === "package") {
    const rest = pasted.doesMore ? ", and the rest of its line is not read" : "";
    return {
      name: pasted.target.name,
      runs: pasted.target,
      skipped: `it is a package, which is never run${rest}`,
    };
  }
  const url = urlIn(input);
  if (!url.includes("://") && (!LOOKS_LIKE_HOST.test(url) || LOOKS_LIKE_PATH.test(url)))
    throw new UsageError(
      `${which} is neither an http or https URL nor a file, nor a server's name in a config or the lock file. For a host with no dot, write https:// before it`,
    );
  if (/^[^?#]*[{<]/.test(url) && !url.startsWith("{"))
    throw new UsageError(`${which} has a placeholder in its host or path: fill it in`);
  const target = urlTarget(url, pasted.kind === "url" ? { runs: pasted.runs } : {});
  if (!target) throw new UsageError(`${which} is neither an http or https URL nor a file`);
  if (pasted.kind === "url" && pasted.written.replace(/\?$/, "") !== url)
    warn(`${target.shown}: a placeholder in its query is left out.`);
  if (roleOf(target.shown) === "server_card")
    warn(`${target.shown} looks like the URL of a card, not of a server: mcp-trust card reads it as one.`);
  return target;
}

async function typedTargets(input: string, at: number, options: TargetOptions, warn: Warn): Promise<Entry[]> {
  const named = input.includes("://") ? [] : await knownAs(input, options);
  return named.length > 0 ? named : [pastedTarget(input, `target ${at + 1}`, warn)];
}

/** The first entry for a server stands for all, and takes over what only a later one says. */
function eachOnce(entries: Entry[]): Entry[] {
  const firsts = new Map<string, Target>();
  return entries.filter((entry) => {
    if ("skipped" in entry || entry.subject.kind === "report") return true;
    const first = firsts.get(entry.id);
    if (!first) return firsts.set(entry.id, entry);
    first.name ??= entry.name;
    first.runs ??= entry.runs;
    first.sseOnly ||= entry.sseOnly;
    if (Object.keys(first.headers ?? {}).length === 0) first.headers = entry.headers;
    return false;
  });
}

/**
 * Turns arguments into targets, each server once. Names pick from the configs that are given beside them.
 * A bad argument is not echoed: it may hold a secret.
 */
export async function readTargets(
  inputs: string[],
  warn: Warn,
  options: TargetOptions = {},
): Promise<Entry[]> {
  const given = await Promise.all(inputs.map((input) => (isFile(input) ? inFile(input) : null)));
  const installed = options.installed ? await inConfigs("machine") : [];
  if (options.installed && installed.length + inputs.length === 0)
    throw new UsageError("--installed found no server in a client config, for this user or in this project");
  const configured = [...given.flatMap((entries) => entries ?? []), ...installed];
  const names = new Set(
    inputs.filter((input, at) => !given[at] && configured.some(({ name }) => name === input)),
  );
  const isPicked = (entry: Entry): boolean =>
    names.size === 0 || isUnreadable(entry) || entry.name === undefined || names.has(entry.name);
  const perInput = await Promise.all(
    inputs.map(
      (input, at) =>
        given[at]?.filter(isPicked) ?? (names.has(input) ? [] : typedTargets(input, at, options, warn)),
    ),
  );
  const entries = [...perInput.flat(), ...installed.filter(isPicked)];
  const problems = entries.filter(isUnreadable).map(({ name, skipped }) => `${name} ${skipped}`);
  if (problems.length > 0 && problems.length === entries.length) throw new UsageError(problems.join("; "));
  for (const entry of entries) if ("id" in entry) warnOfCredential(entry, warn);
  return eachOnce(entries);
}
