import { asArray, asObject, asString, type Json, type JsonObject } from "@mcp-trust/core";
import type { PackageQuery } from "./packages.ts";

/** Which versions of one package a record of OSV's covers. */
export interface Affected {
  /** Each a version, or a range as in "1.0.0 to 1.0.2". */
  versions: string[];
  /** A range is open, so it covers whatever is published next. */
  hasNoEnd: boolean;
}

const MAX_VERSIONS = 50;
const VERSION = /^\w[\w.+!-]{0,60}$/;

const versionsIn = (values: (Json | undefined)[]): string[] =>
  values.flatMap((value) => VERSION.exec(asString(value) ?? "") ?? []);

function rangesIn(range: JsonObject): Affected {
  const events = asArray(range.events).map(asObject);
  const starts = events.filter(({ introduced }) => introduced !== undefined);
  const ends = events.flatMap(({ fixed, last_affected: last }) => [
    ...versionsIn([fixed]).map((version) => `before ${version}`),
    ...versionsIn([last]),
  ]);
  const versions = ends.map((end, at) => `${versionsIn([starts[at]?.introduced])[0] ?? 0} to ${end}`);
  return { versions, hasNoEnd: starts.length > ends.length };
}

/** Undefined when the record does not say. It may cover other packages too. */
export function affectedIn(record: JsonObject, query: PackageQuery): Affected | undefined {
  // PyPI takes these marks, and either case, for the same.
  const keyOf = (about: Json | undefined): string => {
    const { ecosystem, name } = asObject(about);
    return `${asString(ecosystem)} ${asString(name)?.replace(/[-_.]+/g, "-")}`.toLowerCase();
  };
  const own = asArray(record.affected)
    .map(asObject)
    .filter((one) => keyOf(one.package) === keyOf(query.package));
  const ranges = own
    .flatMap((one) => asArray(one.ranges).map(asObject))
    .filter(({ type }) => type !== "GIT")
    .map(rangesIn);
  const listed = versionsIn(own.flatMap((one) => asArray(one.versions)));
  const versions = [...listed, ...ranges.flatMap((range) => range.versions)].slice(0, MAX_VERSIONS);
  const hasNoEnd = ranges.some((range) => range.hasNoEnd);
  return hasNoEnd || versions.length > 0 ? { versions, hasNoEnd } : undefined;
}
