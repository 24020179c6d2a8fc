import {
  type Address,
  asObject,
  asString,
  clip,
  isObject,
  type Json,
  type JsonObject,
  nestsTooDeep,
  normaliseUrl,
  redactCredentials,
  storable,
  type Transport,
} from "@mcp-trust/core";

export type ListingStatus = "active" | "deprecated" | "deleted";

export interface Remote extends Address {
  transport: Transport;
}

/** One version of one registry name. All of it is the publisher's claim. */
export interface Listing {
  name: string;
  version: string;
  status: ListingStatus;
  /** Null when the source does not say. */
  isLatest: boolean | null;
  /** From a plain list of URLs: `name` is only a key, and is not published. */
  isBareUrl?: boolean;
  remotes: Remote[];
  /** The entry as the registry's API gives it, less credentials. Its remotes line up with `remotes`. */
  entry: { server: JsonObject; official: JsonObject };
}

/** An entry that could not be read. Whatever was known under its name stays as it is. */
export interface OddEntry {
  name: string | null;
  problem: string;
  version?: string;
  /** It is marked as its name's latest version, and is not deleted. */
  isCurrent?: boolean;
}

const OFFICIAL = "io.modelcontextprotocol.registry/official";
const MAX_NAME_LENGTH = 300;
const MAX_URL_LENGTH = 4096;
const MAX_REMOTES = 100;

function defaultsOf(remote: JsonObject): Map<string, string> {
  const defaults = new Map<string, string>();
  for (const [name, variable] of Object.entries(asObject(remote.variables))) {
    const { value, default: fallback, isSecret, is_secret } = asObject(variable);
    const filling = value ?? fallback;
    const isUsable = ["string", "number", "boolean"].includes(typeof filling) && !(isSecret ?? is_secret);
    if (isUsable) defaults.set(name, clip(String(filling), 300));
  }
  return defaults;
}

function readRemote(remote: JsonObject): Remote | null {
  const url = asString(remote.url)?.trim();
  if (!url || url.length > MAX_URL_LENGTH) return null;
  const address = normaliseUrl(url, defaultsOf(remote));
  if (address.normalised.length > MAX_URL_LENGTH) return null;
  return {
    ...address,
    transport: (remote.type ?? remote.transport_type) === "sse" ? "sse" : "streamable_http",
  };
}

/** Reads an API row or a bare `server.json`, in today's spelling or the older ones. */
export function readEntry(row: Json): Listing | OddEntry {
  if (!isObject(row)) return { name: null, problem: "it is not an object" };
  const server = isObject(row.server) ? row.server : row;
  const name = storable(asString(server.name) ?? "");
  if (name === "" || name.length > MAX_NAME_LENGTH) return { name: null, problem: "it has no usable name" };
  const official = asObject(asObject(row._meta)[OFFICIAL] ?? asObject(server._meta)[OFFICIAL]);
  const status = official.status ?? server.status;
  const isLatest = official.isLatest ?? official.is_latest;
  const version = storable(clip(asString(server.version) ?? "", 255));
  const isCurrent = isLatest === true && status !== "deleted";
  const odd = (problem: string): OddEntry => ({ name, version, isCurrent, problem });
  if (nestsTooDeep(row)) return odd("it is nested too deep");
  const listed = server.remotes ?? [];
  if (!Array.isArray(listed)) return odd("its remotes are not a list");
  if (listed.length > MAX_REMOTES) return odd(`it has over ${MAX_REMOTES} remotes`);

  const readable = listed.flatMap((written) => {
    const remote = readRemote(asObject(written));
    return remote ? [{ remote, written: asObject(written) }] : [];
  });
  if (readable.length === 0 && listed.length > 0) return odd("none of its remotes has a URL");
  const remotes = readable.map(({ written }) => ({
    ...written,
    url: redactCredentials(String(written.url)),
  }));
  return {
    name,
    version,
    status: status === "deleted" || status === "deprecated" ? status : "active",
    isLatest: typeof isLatest === "boolean" ? isLatest : null,
    remotes: readable.map(({ remote }) => remote),
    entry: { server: { ...server, remotes }, official },
  };
}
