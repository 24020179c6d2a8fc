import { asObject, type JsonObject, tryParseJson } from "@mcp-trust/core";
import { serverEntries } from "../clients/config.ts";
import { type ConfiguredServer, configuredServer, isEntry, URL_KEYS } from "../clients/entry.ts";

const keyed = (keys: string, value: string): RegExp =>
  new RegExp(`(?<=^|[\\s{,])["']?(?:${keys})["']?\\s*[:=]\\s*${value}`, "g");
const TEXT = `(?:"([^"]*)"|'([^']*)'|([^\\s"'[]+))`;
const URL_LINE = keyed([...URL_KEYS, "URL", "[eE]ndpoint"].join("|"), TEXT);
const COMMAND_LINE = keyed("command", TEXT);
const ARGUMENTS_LINE = keyed("args", "\\[([^\\]]*)");

const valuesOf = (text: string, line: RegExp): string[] =>
  [...text.matchAll(line)].map(([, ...values]) => values.find(Boolean) ?? "");

/** For TOML or YAML that a text box has put on one line, and for JSON with comments or copied in part. */
function entriesByKey(text: string): JsonObject[] {
  const lists = valuesOf(text, ARGUMENTS_LINE).map((list) =>
    valuesOf(list, /"([^"]*)"|'([^']*)'|([^\s,]+)/g),
  );
  const commands = valuesOf(text, COMMAND_LINE);
  return [
    ...valuesOf(text, URL_LINE).map((url) => ({ url: url.replaceAll("\\/", "/") })),
    ...commands.map((command, at) => ({ command, args: lists[at] ?? [] })),
    ...lists.slice(commands.length).map((args) => ({ args })),
  ];
}

function entriesInJson(text: string): JsonObject[] | null {
  const value = tryParseJson(text.startsWith('"') ? `{${text.replace(/,$/, "")}}` : text) ?? null;
  return isEntry(value)
    ? [asObject(value)]
    : (serverEntries(value)?.map(([, entry]) => asObject(entry)) ?? null);
}

/** The servers in a piece of a client's config. None when the text is no such piece. */
export function serversInSnippet(text: string): ConfiguredServer[] {
  // A command line may hold `url=…` as one of its arguments.
  if (!/^(?:[{["'#]|\/\/|[\w.-]+(?::\s|\s*=))/.test(text) || /^[A-Z_\d]+=\S*\s/.test(text)) return [];
  return (entriesInJson(text) ?? entriesByKey(text)).map(configuredServer);
}
