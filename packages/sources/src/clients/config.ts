import { asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { type ConfigEntry, isEntry, readConfigEntry } from "./entry.ts";

type Named = [name: string, server: Json];

/** A map by name, or a list whose items hold their names, as Continue has it. */
function namedIn(section: Json | undefined): Named[] | null {
  if (!Array.isArray(section)) return isObject(section) ? Object.entries(section) : null;
  return section.map((server, at) => {
    const { name, uses } = asObject(server);
    return [asString(name ?? uses) ?? `server ${at + 1}`, server];
  });
}

/** For a key that other files use too, or that holds other settings beside the servers. */
function serversAmong(section: Json | undefined): Named[] | null {
  const isServer = ([, value]: Named): boolean => isEntry(value) || isEntry(asObject(value).config ?? null);
  const servers = namedIn(section)?.filter(isServer) ?? [];
  return servers.length > 0 ? servers : null;
}

function sectionsOf(config: JsonObject): (Named[] | null)[] {
  const mcp = asObject(config.mcp);
  return [
    namedIn(config.mcpServers),
    // VS Code. As a list, it is a registry's listing or a lock file.
    Array.isArray(config.servers) ? null : namedIn(config.servers),
    namedIn(config["mcp.servers"]),
    isEntry(mcp.servers ?? null) ? null : namedIn(mcp.servers),
    serversAmong(mcp), // OpenCode, Crush
    namedIn(config.mcp_servers), // Codex
    namedIn(config.context_servers), // Zed
    namedIn(config["amp.mcpServers"]),
    namedIn(asObject(config.experimental).modelContextProtocolServers), // Continue's config.json
    serversAmong(config.extensions), // Goose, less its built-in tools
  ];
}

/** The servers of any client's config as they are written, told by its content. Null when this is no client config. */
export function serverEntries(value: Json): Named[] | null {
  const config = asObject(value);
  // Claude Code's projects, a VS Code workspace and a dev container hold settings of their own.
  const inner = [
    ...Object.values(asObject(config.projects)),
    config.settings,
    asObject(config.customizations).vscode,
  ];
  const sections = [config, ...inner.map(asObject)].flatMap(sectionsOf).filter((section) => section !== null);
  // A plugin's .mcp.json has no key around its servers.
  const flat = Object.entries(config).filter(([key]) => key !== "$schema");
  const isFlat = flat.some(([, server]) => isEntry(server)) && flat.every(([, server]) => isObject(server));
  if (sections.length === 0 && !isFlat) return null;
  return sections.length > 0 ? sections.flat() : flat;
}

export function configEntries(value: Json): ConfigEntry[] | null {
  return serverEntries(value)?.map(([name, server]) => readConfigEntry(name, asObject(server))) ?? null;
}
