import { messageOf } from "@mcp-trust/core";
import type { ListedPackage } from "@mcp-trust/judge";
import { listedPackage, Osv, type OsvAnswer, packageQuery } from "@mcp-trust/sources";
import type { PackageTarget } from "@mcp-trust/sources/package-target";
import type { Settings } from "../command-line/settings.ts";
import { notice } from "../formats/output.ts";
import { probeOptions } from "../wiring/probe-options.ts";

/** An answer for each query, or none at all when OSV fails. */
export async function askOsv(
  queries: Parameters<Osv["query"]>[0],
  base: string,
  settings: Settings,
): Promise<OsvAnswer[]> {
  const osv = new Osv(base, probeOptions(settings).egress);
  try {
    return await osv.query(queries);
  } catch (error) {
    notice(`mcp-trust: ${messageOf(error)}`);
    return [];
  } finally {
    osv.close();
  }
}

/** OSV is told each package's name and version, and nothing else of its entry. */
export async function askAboutPackages(
  packages: PackageTarget[],
  base: string,
  settings: Settings,
): Promise<Map<PackageTarget, ListedPackage>> {
  const queries = packages.map(({ ecosystems: [type = ""], name, version }) =>
    packageQuery(type, name, version),
  );
  const answers = await askOsv(queries, base, settings);
  return new Map(
    packages.map((runs, at) => {
      const label = `${runs.ecosystems[0]} ${runs.name}${runs.version === null ? "" : `@${runs.version}`}`;
      return [runs, listedPackage(label, answers[at], runs.version === null)];
    }),
  );
}
