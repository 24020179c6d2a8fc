import { asArray, asObject, asString, isObject, type JsonObject, normaliseUrl } from "@mcp-trust/core";

export function remotesOf(card: JsonObject | null): JsonObject[] {
  return asArray(card?.remotes).filter(isObject);
}

/** With its variables' defaults filled in. Null when that leaves no URL. */
export function addressOf({ url, variables }: JsonObject): string | null {
  const defaults = Object.entries(asObject(variables)).flatMap(([name, input]): [string, string][] => {
    const value = asString(asObject(input).default);
    return value === null ? [] : [[name, value]];
  });
  const { normalised, problem } = normaliseUrl(asString(url) ?? "", new Map(defaults));
  return problem === null ? normalised : null;
}

const bare = (url: string): string => url.replace(/\/?(?:[?#].*)?$/s, "");

/** Whether the fixed parts of a template stand in the URL, in their order. */
function fits(template: string, url: string): boolean {
  const [first = "", ...parts] = bare(template).split(/\{\w+\}/);
  const last = parts.pop();
  if (last === undefined || !url.startsWith(first) || first + last === "") return false;
  let from = first.length;
  for (const part of parts) {
    const at = url.indexOf(part, from);
    if (at === -1) return false;
    from = at + part.length;
  }
  return url.slice(from).endsWith(last);
}

/** The remotes that name an endpoint, whatever the query or a final slash. */
export function remotesNaming(card: JsonObject | null, endpoint: string): JsonObject[] {
  const wanted = bare(endpoint);
  return remotesOf(card).filter(
    (remote) => bare(addressOf(remote) ?? "") === wanted || fits(asString(remote.url) ?? "", wanted),
  );
}

/** The remotes to hold against an endpoint. A card that is tried locally still names its public URL. */
export function remotesFor(card: JsonObject | null, endpoint: string): JsonObject[] {
  const naming = remotesNaming(card, endpoint);
  return naming.length > 0 ? naming : remotesOf(card);
}

export function versionsOf(remotes: JsonObject[]): string[] {
  const listed = remotes.flatMap(({ supportedProtocolVersions }) => asArray(supportedProtocolVersions));
  return [...new Set(listed.filter((version) => typeof version === "string"))];
}
