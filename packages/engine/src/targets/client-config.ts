import { asArray, asObject, asString, isObject, type JsonObject } from "@mcp-trust/core";
import { type Skipped, type SourceFile, type Target, urlTarget } from "./target.ts";

// Only a server's name and URL leave this file. Its headers, environment and command stay unread or unshown.

const WRAPPER = /(?:^|[\\/\s])mcp-remote(?:@\S*|\.cmd|\.exe)?(?:\s|$)/;
const FLAG_WITH_URL = /^--(?:resource|header|static-oauth-\S+)$/;

/** Claude, Cursor and Windsurf; VS Code's mcp.json and settings; Codex; the projects of Claude Code. */
function sectionsOf(config: JsonObject): JsonObject[] {
  const projects = Object.values(asObject(config.projects)).map((project) => asObject(project).mcpServers);
  const settings = [asObject(config.mcp).servers, config["mcp.servers"]];
  return [config.mcpServers, config.servers, ...settings, config.mcp_servers, ...projects].filter(isObject);
}

function wrappedUrl({ command, args }: JsonObject): string | undefined {
  const words = [command, ...asArray(args)]
    .map((word) => asString(word) ?? "")
    .flatMap((word) => (WRAPPER.test(word) ? word.split(/\s+/) : word));
  const start = words.findIndex((word) => WRAPPER.test(word));
  if (start === -1) return undefined;
  return words
    .map((word) => word.replace(/^["']|["']$/g, ""))
    .find(
      (word, at) =>
        at > start && /^(?:https?:\/\/|\$)/i.test(word) && !FLAG_WITH_URL.test(words[at - 1] ?? ""),
    );
}

/** No variable is looked up. One takes its default, and a parameter that holds one is left out. */
function withoutVariables(url: string): string {
  const [address = "", query = ""] = url.replace(/\$\{\w+:-([^{}]*)\}/g, "$1").split(/\?(.*)/s);
  return `${address}?${query
    .split("&")
    .filter((parameter) => !/[${]/.test(parameter))
    .join("&")}`;
}

function serverTarget(name: string, server: JsonObject, source: SourceFile): Target | Skipped {
  const skip = (skipped: string): Skipped => ({ name, source, skipped });
  if (server.disabled === true || server.enabled === false) return skip("it is turned off");
  const written = asString(server.url ?? server.serverUrl ?? server.httpUrl) ?? wrappedUrl(server);
  if (written === undefined)
    return skip("command" in server ? "a stdio server, which is never run" : "it has no URL");
  const url = withoutVariables(written.trim());
  if (/^\$|\$[{A-Z_]|\{/.test(url)) return skip("its URL holds a variable, which is not filled in");
  return urlTarget(url, { name, source }) ?? skip("its URL is not http or https");
}

/** Null when this is no client config. */
export function configuredServers(config: JsonObject, source: SourceFile): (Target | Skipped)[] | null {
  const sections = sectionsOf(config);
  if (sections.length === 0) return null;
  return sections
    .flatMap(Object.entries)
    .map(([name, server]) => serverTarget(name, asObject(server), source));
}
