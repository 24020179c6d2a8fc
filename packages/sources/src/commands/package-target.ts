export type Ecosystem = "npm" | "pypi";

export interface PackageTarget {
  kind: "package";
  name: string;
  /** Null unless it is exact. */
  version: string | null;
  /** Both, when nothing tells which is meant. None, for one that we do not look up. */
  ecosystems: Ecosystem[];
}

const WORDS: Record<Ecosystem, string[]> = {
  npm: ["npm", "node", "npx", "pnpm", "yarn", "bun", "bunx"],
  pypi: ["pypi", "python", "pip", "pip3", "pipx", "uv", "uvx", "poetry"],
};

export function ecosystemOf(word: string | undefined): Ecosystem | undefined {
  return (["npm", "pypi"] as const).find((ecosystem) => WORDS[ecosystem].includes(word?.toLowerCase() ?? ""));
}

const PREFIXED = /^(?:pkg:(npm|pypi)\/|(npm|pypi):)(\S+)$/i;
const PAGE = /^https?:\/\/(?:www\.)?(?:(npm)js\.com\/package|(pypi)\.org\/project)\/([^?#]+)/i;
const PAGE_PATH = /^((?:@[^/]+\/)?[^/]+)(?:\/(?:v\/)?([^/]+))?/;

const NAME = /((?:@[\w.-]+\/)?[a-z\d_][\w.-]{0,213})/.source;
const EXTRAS = /(?:\[[\w,-]*\])?/.source;
const VERSION_OR_RANGE = /(?:(@|===?)([\w.+!*^~<>=-]+)|([<>~!][\w.,*<>=!]+))?/.source;
const SPECIFIER = new RegExp(`^${NAME}${EXTRAS}${VERSION_OR_RANGE}$`, "i");
const EXACT_VERSION = /^v?\d+(?:\.\d+)*(?:[-+.!]?[a-z\d][\w.+-]*)?$/i;
const ARCHIVE = /\.(?:tgz|tar\.gz|whl|zip|mcpb)$/i;

/** Null for a range or a tag. For npm, `1.2` is a range. */
export function exactVersion(version: string, ecosystem: string | undefined): string | null {
  const isPartial = /\.[x*]/i.test(version) || (ecosystem === "npm" && !/^v?\d+\.\d+\.\d/.test(version));
  return EXACT_VERSION.test(version) && !isPartial ? version.replace(/^v/, "") : null;
}

/** `name`, `name@1.2.3` or `name==1.2`. With no hint, its form may tell the ecosystem. */
export function packageOf(text: string, hint: Ecosystem | "other" | undefined): PackageTarget | null {
  const [, name, operator, version = "", range] = SPECIFIER.exec(text) ?? [];
  if (!name || ARCHIVE.test(text)) return null;
  const isPython = range !== undefined || operator?.startsWith("=");
  const isNpm = name.startsWith("@") || operator === "@";
  const told = hint ?? (isPython ? "pypi" : isNpm ? "npm" : undefined);
  return {
    kind: "package",
    name,
    version: exactVersion(version, told),
    ecosystems: told === "other" ? [] : told ? [told] : ["npm", "pypi"],
  };
}

/** A package in a form that names its own ecosystem: a prefix, a purl or its page. */
export function explicitPackage(text: string): PackageTarget | null {
  const [, purlType, prefix, specifier] = PREFIXED.exec(text) ?? [];
  if (specifier) return packageOf(specifier.replace(/^%40/, "@"), ecosystemOf(purlType ?? prefix));
  const [, npm, pypi, path = ""] = PAGE.exec(text) ?? [];
  const [, name, version] = PAGE_PATH.exec(path) ?? [];
  return name ? packageOf(version ? `${name}@${version}` : name, ecosystemOf(npm ?? pypi)) : null;
}
