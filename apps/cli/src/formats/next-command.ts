import { shellWord } from "@mcp-trust/core";
import { type DriftResult, shownPath, type Target, urlOf } from "@mcp-trust/engine";
import type { PinFlags } from "../commands/checker/baseline.ts";

/** A header that names a variable and holds nothing else of value. Any other may hold the secret itself. */
const HEADER_WITHOUT_SECRET = /^[\w-]+:\s*(?:(?:Bearer|Basic|Token) )?\$\{[\w:]+\}$/i;

/** The options with which the same look can be made again. */
function optionsFor(target: Pick<Target, "shown" | "source">, flags: PinFlags): string[] {
  const { header = [], allowEnv = [], configHeaders, baseline, method, login } = flags;
  const isOwn = (binding: string): boolean => target.shown.includes(binding.replace(/^.*?=|\/$/g, ""));
  return [
    ...(baseline ? ["--baseline", baseline] : []),
    ...(method ? ["--method", method] : []),
    ...header.flatMap((one) => [
      "--header",
      HEADER_WITHOUT_SECRET.test(one) ? one : `${one.split(":")[0]}: VALUE`,
    ]),
    ...(configHeaders ? ["--config-headers"] : []),
    ...allowEnv.filter(isOwn).flatMap((binding) => ["--allow-env", binding]),
    ...(login ? [] : ["--no-login"]),
  ];
}

function commandLine(words: string[]): string {
  return ["mcp-trust", ...words].map(shellWord).join(" ");
}

/** The command that pins what a look saw. Undefined when nothing changed. */
export function acceptCommand(
  target: Target,
  { seenHash }: DriftResult,
  flags: PinFlags,
): string | undefined {
  if (!seenHash) return undefined;
  const { shown, source, subject } = target;
  const file = source && shownPath(source.path);
  // The config alone holds its headers, and a token that the URL is shown without.
  const needsConfig = file && subject.kind === "url" && (flags.configHeaders || urlOf(target) !== shown);
  return commandLine([
    ...["accept", subject.kind === "url" ? shown : `./${file}`, "--hash", seenHash],
    ...(needsConfig ? ["--config", file] : []),
    ...optionsFor(target, flags),
    ...["--reason", "TEXT"],
  ]);
}

/** The command that shows how a server differs from its pin. */
export function driftCommand(url: string, flags: PinFlags): string {
  return commandLine(["drift", url, ...(flags.baseline ? ["--baseline", flags.baseline] : [])]);
}
