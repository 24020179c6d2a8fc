import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { asObject, asString, tryParseJson } from "@mcp-trust/core";

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

// In these paths, `*` stands for each name in a folder.

/** Clients that keep the same file in the home folder and in a project. */
const IN_BOTH = [
  ".mcp.json",
  ".cursor/mcp.json",
  ".codex/config.toml",
  ".gemini/settings.json",
  ".qwen/settings.json",
  ".kiro/settings/mcp.json",
  ".junie/mcp/mcp.json",
  ".factory/mcp.json",
  ".continue/mcpServers/*",
];
const IN_PROJECT = [
  ".vscode/mcp.json",
  ".vscode/settings.json",
  ".devcontainer/devcontainer.json",
  ".zed/settings.json",
  ".roo/mcp.json",
  ".kilocode/mcp.json",
  ".amp/settings.json",
  ".amazonq/mcp.json",
  ".devin/mcp_config.json",
  ".trae/mcp.json",
  ".claude-plugin/plugin.json",
  "gemini-extension.json",
  "librechat.yaml",
  ...["", ".opencode/"].flatMap((folder) => [`${folder}opencode.json`, `${folder}opencode.jsonc`]),
];
const IN_HOME = [
  ".codeium/windsurf/mcp_config.json",
  ".codeium/mcp_config.json",
  ".cline/data/settings/cline_mcp_settings.json",
  ".continue/config.yaml",
  ".continue/config.json",
  ".gemini/extensions/*/gemini-extension.json",
  ".gemini/antigravity/mcp_config.json",
  ".aws/amazonq/mcp.json",
  ".lmstudio/mcp.json",
];
/** Under `~/.config` on every system. */
const IN_DOT_CONFIG = [
  "opencode/opencode.json",
  "opencode/opencode.jsonc",
  "zed/settings.json",
  "goose/config.yaml",
  "amp/settings.json",
  "devin/mcp_config.json",
  "github-copilot/intellij/mcp.json",
];
/** VS Code and its forks, with their profiles and the extensions Cline, Roo Code and Kilo Code. */
const IN_EDITOR = [
  "mcp.json",
  "settings.json",
  "profiles/*/mcp.json",
  "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
  "globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
  "globalStorage/kilocode.kilo-code/settings/mcp_settings.json",
];
const IN_APP_DATA = [
  "Claude/claude_desktop_config.json",
  ...["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"].flatMap((editor) =>
    IN_EDITOR.map((file) => `${editor}/User/${file}`),
  ),
];
const IN_WINDOWS_ROAMING = [
  "Zed/settings.json",
  "Block/goose/config/config.yaml",
  "amp/settings.json",
  "devin/mcp_config.json",
];
const IN_WINDOWS_LOCAL = [
  "github-copilot/intellij/mcp.json",
  "Packages/*/LocalCache/Roaming/Claude/claude_desktop_config.json",
];

/** Nothing, where the path is no folder that we may read. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

function filesAt(folder: string, patterns: string[]): string[] {
  const step = (paths: string[], part: string): string[] =>
    paths.flatMap((path) => (part === "*" ? namesIn(path) : [part]).map((name) => join(path, name)));
  return patterns
    .flatMap((pattern) => pattern.split("/").reduce(step, [folder]))
    .filter((path) => /\.(?:jsonc?|toml|ya?ml)$/.test(path) && existsSync(path) && statSync(path).isFile());
}

/** Claude Code keeps old versions and whole marketplaces on disk too, so only its own list tells. */
function pluginConfigs(claudeFolder: string): string[] {
  return filesAt(claudeFolder, ["plugins/installed_plugins.json"]).flatMap((list) => {
    const parsed = tryParseJson(readFileSync(list, "utf8"));
    // Reading it as a config reports that it is broken.
    if (parsed === undefined) return [list];
    return Object.values(asObject(asObject(parsed).plugins))
      .flat()
      .flatMap((install) => asString(asObject(install).installPath) ?? [])
      .flatMap((folder) => filesAt(folder, [".mcp.json", ".claude-plugin/plugin.json"]));
  });
}

/** The configs in this folder and, inside a Git repository, in each folder up to its root. */
export function projectConfigs(cwd: string): string[] {
  const folders = [resolve(cwd)];
  for (let folder = resolve(cwd); folder !== dirname(folder); folder = dirname(folder))
    folders.push(dirname(folder));
  const root = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  return folders
    .slice(0, Math.max(root, 0) + 1)
    .flatMap((folder) => filesAt(folder, [...IN_BOTH, ...IN_PROJECT]));
}

/** The files in which clients may configure servers: the project's first, then the user's. */
export function installedConfigs({ platform, home, cwd, env }: Machine): string[] {
  const dotConfig = env.XDG_CONFIG_HOME || join(home, ".config");
  const roaming = env.APPDATA || join(home, "AppData", "Roaming");
  const local = env.LOCALAPPDATA || join(home, "AppData", "Local");
  const isWindows = platform === "win32";
  const appData = isWindows
    ? roaming
    : platform === "darwin"
      ? join(home, "Library", "Application Support")
      : dotConfig;
  const files = [
    ...projectConfigs(cwd),
    ...filesAt(env.CLAUDE_CONFIG_DIR || home, [".claude.json"]),
    ...pluginConfigs(env.CLAUDE_CONFIG_DIR || join(home, ".claude")),
    ...filesAt(env.CODEX_HOME || join(home, ".codex"), ["config.toml"]),
    ...filesAt(env.COPILOT_HOME || join(home, ".copilot"), ["mcp-config.json"]),
    ...filesAt(home, [...IN_BOTH, ...IN_HOME]),
    ...filesAt(dotConfig, IN_DOT_CONFIG),
    ...filesAt(appData, IN_APP_DATA),
    ...(isWindows ? [...filesAt(roaming, IN_WINDOWS_ROAMING), ...filesAt(local, IN_WINDOWS_LOCAL)] : []),
  ];
  return [...new Set(files)];
}
