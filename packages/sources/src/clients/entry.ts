import { asArray, asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { bridgeOf } from "../commands/bridge.ts";
import type { PackageTarget } from "../commands/package-target.ts";
import { packageRunBy } from "../commands/run-package.ts";
import { splitWords, withScriptSplit } from "../commands/words.ts";

// No variable of our own environment is read here, and no command is run.

interface ConfiguredRemote {
  url: string;
  /** Variables in them are still unexpanded. */
  headers: Record<string, string>;
  sseOnly: boolean;
}

/** One server of a client's config. `runs` is the package of a stdio server, or of a bridge. */
export type ConfigEntry = { name: string; runs?: PackageTarget } & (ConfiguredRemote | { skipped: string });

/** Gemini CLI prefers `httpUrl`; `serverUrl` is Windsurf's, `uri` Goose's, and `baseUrl` Cherry Studio's. */
export const URL_KEYS = ["httpUrl", "url", "serverUrl", "uri", "baseUrl"];
const ENV_VARIABLE = /\$\{(\w+)\}|\$(\w+)/g;

export function isEntry(value: Json): boolean {
  return isObject(value) && [...URL_KEYS, "command", "cmd"].some((key) => key in value);
}

function textsIn(value: Json | undefined): [string, string][] {
  return Object.entries(asObject(value)).flatMap(([key, text]): [string, string][] =>
    typeof text === "object" ? [] : [[key, String(text)]],
  );
}

/** OpenCode gives a list, and Zed an object. Cursor takes a whole line, but a path may hold spaces too. */
function commandOf(server: JsonObject): string[] {
  const { path, args = server.args } = asObject(server.command);
  const program = path ?? server.command ?? server.cmd;
  const first = typeof program === "string" ? splitWords(program) : asArray(program);
  return withScriptSplit([...first, ...asArray(args)].map((word) => asString(word) ?? ""));
}

/** What the entry itself sets for its command. */
function environmentOf({ env, envs, environment, command }: JsonObject): Map<string, string> {
  return new Map([env, envs, environment, asObject(command).env].flatMap(textsIn));
}

function headersOf(server: JsonObject): [string, string][] {
  const variable = asString(server.bearer_token_env_var);
  const token = variable ? `\${${variable}}` : asString(server.bearer_token ?? server.apiKey);
  const { headers, http_headers, env_http_headers, requestOptions, requestInit } = server;
  return [
    ...textsIn(token ? { Authorization: `Bearer ${token}` } : {}),
    ...[headers, http_headers, asObject(requestOptions ?? requestInit).headers].flatMap(textsIn),
    ...textsIn(env_http_headers).map(([name, from]): [string, string] => [name, `\${${from}}`]),
  ];
}

/** LibreChat's `{{NAME}}` and the `%NAME%` of Windows become `${NAME}`. */
function inCommonSpelling(value: string): string {
  return value.replace(/(?<!\$)\{\{(\w+)\}\}|(?<!\S)%([A-Z_]\w*)%(?!\S)/g, (_, a, b) => `\${${a ?? b}}`);
}

/** A variable takes its default, and a parameter that holds one is left out. */
function withoutVariables(url: string): string {
  const [address = "", query = ""] = url.replace(/\$\{\w+:-([^{}]*)\}/g, "$1").split(/\?(.*)/s);
  const parameters = query.split("&").filter((parameter) => !/[${]/.test(parameter));
  return `${address}?${parameters.join("&")}`.replace(/\?$/, "");
}

function remoteOf(server: JsonObject, command: string[]): ConfiguredRemote | null {
  const env = environmentOf(server);
  const filled = (text: string): string =>
    inCommonSpelling(text).replace(ENV_VARIABLE, (whole, a, b) => env.get(a ?? b) ?? whole);
  const remote = (url: string, headers: [string, string][], sseOnly: boolean): ConfiguredRemote => ({
    // Only a whole URL is filled in: a part of one may be a secret, which reports would show.
    url: /^[$%]\{?\w+[}%]?$/.test(url) ? filled(url) : inCommonSpelling(url),
    headers: Object.fromEntries(headers.map(([name, value]) => [name, filled(value)])),
    sseOnly,
  });
  const url = URL_KEYS.map((key) => asString(server[key])?.trim()).find(Boolean);
  const types = [server.type, server.transport, server.transportType].map((type) =>
    asString(type)?.trim().toLowerCase(),
  );
  if (url) return remote(url, headersOf(server), types.includes("sse"));
  const bridge = bridgeOf(command);
  if (!bridge) return null;
  // mcp-proxy reads its token from this variable.
  const headers = [
    ...headersOf({ bearer_token: env.get("API_ACCESS_TOKEN") ?? null }),
    ...textsIn(bridge.headers),
  ];
  return remote(bridge.url, headers, bridge.sseOnly);
}

/** Continue nests an entry under `transport`, and Goose may under `config`. */
function flattened(written: JsonObject): JsonObject {
  return { ...written, ...[written.transport, written.config].map(asObject).find(isEntry) };
}

/** What an entry would connect to and run, whether or not it is turned on. */
export interface ConfiguredServer {
  url: string | undefined;
  /** Its variables come first, as on a command line. */
  command: string[];
}

export function configuredServer(written: JsonObject): ConfiguredServer {
  const server = flattened(written);
  const command = commandOf(server);
  const variables = Object.keys(asObject(server.env)).map((name) => `${name}=`);
  return { url: remoteOf(server, command)?.url, command: [...variables, ...command] };
}

export function readConfigEntry(name: string, written: JsonObject): ConfigEntry {
  const server = flattened(written);
  if (server.disabled === true || server.enabled === false) return { name, skipped: "it is turned off" };
  const command = commandOf(server);
  const runs = packageRunBy(command) ?? undefined;
  const skip = (skipped: string): ConfigEntry => ({ name, runs, skipped });
  const remote = remoteOf(server, command);
  if (!remote) return skip(command.length > 0 ? "a stdio server, which is never run" : "it has no URL");
  const url = withoutVariables(remote.url);
  if (/^\$|\$[{A-Z_]|\{/.test(url)) return skip("its URL holds a variable, which is not filled in");
  return { name, runs, ...remote, url };
}
