import { asArray, asObject, asString, clip, type Json, type JsonObject } from "@mcp-trust/core";
import { exactVersion } from "./commands/package-target.ts";

/** The body of one OSV query. */
export type PackageQuery = JsonObject;

export interface DeclaredPackage {
  label: string;
  /** Null when OSV does not cover it: an image or a bundle. */
  query: PackageQuery | null;
}

const MAX_PACKAGES = 20;
const ECOSYSTEMS = new Map([
  ["npm", "npm"],
  ["pypi", "PyPI"],
  ["nuget", "NuGet"],
]);

/** With no version, the answer covers every version. */
export function packageQuery(type: string, name: string, version: string | null): PackageQuery {
  return { package: { name, ecosystem: ECOSYSTEMS.get(type) ?? type }, ...(version !== null && { version }) };
}

export function isUnpinned(query: PackageQuery): boolean {
  return query.version === undefined && asObject(query.package).purl === undefined;
}

function queryFor(type: string, name: string, version: string): PackageQuery | null {
  if (!/^[\w@][\w@./-]{0,213}$/.test(name)) return null;
  const exact = version.length <= 100 && exactVersion(version, type) !== null ? version : null;
  if (type === "cargo")
    return exact === null ? null : { package: { purl: `pkg:cargo/${name}@${encodeURIComponent(exact)}` } };
  return ECOSYSTEMS.has(type) ? packageQuery(type, name, exact) : null;
}

/** The packages that a `server.json` declares, in today's spelling or the older ones. */
export function declaredPackages(server: JsonObject): DeclaredPackage[] {
  const text = (value: Json | undefined): string => asString(value)?.trim() ?? "";
  return asArray(server.packages)
    .slice(0, MAX_PACKAGES)
    .map(asObject)
    .map((item) => {
      const type = text(item.registryType ?? item.registry_type ?? item.registry_name).toLowerCase();
      const [name, version] = [text(item.identifier ?? item.name), text(item.version)];
      const label = clip(`${type} ${name}${version && `@${version}`}`, 200);
      return { label, query: queryFor(type, name, version) };
    });
}
