import { deadline, UserError } from "@mcp-trust/core";
import type { EgressOptions } from "@mcp-trust/egress";
import { isMalware } from "@mcp-trust/judge";
import { maliciousVersions, Osv, type OsvAnswer, packageQuery } from "@mcp-trust/sources";
import type { PackageTarget } from "@mcp-trust/sources/package-target";
import type { PackageReport } from "../answer/shapes.ts";
import { safeVersions } from "../answer/untrusted.ts";

const IDS_SHOWN = 20;
/** An advisory's aliases take a request each. */
const RECORDS_READ = 5;

async function ask(
  target: PackageTarget,
  base: string,
  egress: EgressOptions,
  dueAt: number,
): Promise<OsvAnswer[]> {
  const { signal, clear } = deadline(dueAt - Date.now() - 500);
  const osv = new Osv(base, egress, signal, RECORDS_READ);
  try {
    return await osv.query(target.ecosystems.map((type) => packageQuery(type, target.name, target.version)));
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  } finally {
    clear();
    osv.close();
  }
}

/** With no answer from OSV the advisories are null, which is never taken for none. */
export async function lookUpPackage(
  target: PackageTarget,
  base: string | null,
  egress: EgressOptions,
  dueAt: number,
): Promise<PackageReport> {
  const answers = base === null ? [] : await ask(target, base, egress, dueAt);
  const osv = target.ecosystems.map((ecosystem, at) => {
    const answer = answers[at] ?? null;
    const malware = (answer ?? []).flatMap(({ id, aliases }) => [id, ...(aliases ?? [])]).filter(isMalware);
    const ids = answer && [...new Set([...malware, ...answer.map(({ id }) => id)])];
    const versions = maliciousVersions(answer ?? []);
    return {
      ecosystem,
      advisories: ids?.slice(0, IDS_SHOWN) ?? null,
      malicious: malware.length > 0 && !versions,
      malicious_versions: versions && safeVersions(versions),
    };
  });
  return { name: target.name, version: target.version, osv };
}
