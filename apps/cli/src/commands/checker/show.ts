import { DAY, MINUTE, messageOf, SECOND, UsageError, UserError, utc, visibleJson } from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import { isListOf, readTargets, urlOf } from "@mcp-trust/engine";
import { z } from "zod";
import type { Settings } from "../../command-line/settings.ts";
import { notice } from "../../formats/output.ts";
import { IndexReader, toolVersions } from "../../lookups/index-answers.ts";

const EXIT_NOT_READ = 2;

interface ShowFlags {
  index: string;
  at?: string;
}

/** A UTC day or one moment, from its first millisecond to its last. */
interface Period {
  from: number;
  to: number;
}

const timeline = z.object({
  toolVersions,
  days: z.array(z.object({ day: z.string(), successes: z.number() })),
});
type Timeline = z.infer<typeof timeline>;
type Version = Timeline["toolVersions"][number];

/** A time without a zone is in UTC, as on the index's pages, from which one can be pasted. */
function periodOf(at: string): Period {
  const text = at
    .trim()
    .toUpperCase()
    .replace(/ ?UTC$/, "")
    .replace(" ", "T");
  const isDay = z.iso.date().safeParse(text).success;
  const zoned = /(?:Z|[+-]\d\d:\d\d)$/.test(text) || isDay ? text : `${text}Z`;
  const precision = /T\d\d:\d\d(?!:)/.test(zoned) ? -1 : null;
  if (!isDay && !z.iso.datetime({ offset: true, precision }).safeParse(zoned).success)
    throw new UsageError("--at must be a day such as 2026-03-01, or a time such as 2026-03-01T14:30:00Z");
  const from = Date.parse(zoned);
  if (from > Date.now()) throw new UsageError(`--at is in the future: it is ${utc(new Date())}`);
  const length = isDay ? DAY : precision ? MINUTE : text.includes(".") ? 1 : SECOND;
  return { from, to: from + length - 1 };
}

/** The last one that was seen by the end of the period. */
function versionIn({ toolVersions: versions }: Timeline, { to }: Period): Version {
  const version = versions.find(({ firstSeenAt }) => Date.parse(firstSeenAt) <= to);
  if (version) return version;
  const oldest = versions.at(-1);
  if (!oldest) throw new UserError("the index has never read a whole tool list at this URL");
  throw new UserError(`the index's timeline for this URL begins later, at ${utc(oldest.firstSeenAt)}`);
}

/** What keeps the version from being simply the list of that period. */
function caveats(
  { toolVersions: versions, days }: Timeline,
  version: Version,
  { from, to }: Period,
): string[] {
  const overlaps = (one: Version): boolean =>
    Date.parse(one.firstSeenAt) <= to && Date.parse(one.lastSeenAt) >= from;
  const others = new Set(
    versions.filter((one) => one.hash !== version.hash && overlaps(one)).map(({ hash }) => hash),
  );
  const next = versions[versions.indexOf(version) - 1];
  const since = next
    ? `The next that it read, at ${utc(next.firstSeenAt)}, was ${next.hash}.`
    : "It has read none since.";
  const day = new Date(from).toISOString().slice(0, 10);
  const wasAnswered = days.some((one) => one.day === day && one.successes > 0);
  return [
    others.size > 0 && `This is the last list of that time. The index also saw ${[...others].join(", ")}.`,
    !overlaps(version) && `The index last read this list earlier, at ${utc(version.lastSeenAt)}. ${since}`,
    overlaps(version) &&
      !wasAnswered &&
      `The index has no record of an answer on ${day}. It read this list before and after.`,
  ].filter((caveat) => caveat !== false);
}

async function printList(index: IndexReader, url: string, period: Period | null): Promise<void> {
  const report = await index.report(url);
  if (!report) throw new UserError("the index has no endpoint at this URL");
  const known = timeline.safeParse(report).data;
  if (!known) throw new Error("it publishes no timeline of tool lists");
  const version = versionIn(known, period ?? { from: 0, to: Infinity });
  const { hash, firstSeenAt, lastSeenAt } = version;
  const file = await index.toolList(hash);
  if (!file && version.kept)
    throw new UserError(
      `the list was ${hash}, but this copy of the index lacks it: a slim export has no tool lists`,
    );
  if (!file) throw new UserError(`the list was ${hash}, but the index no longer keeps it`);
  const { tools } = file;
  if (!Array.isArray(tools) || !isListOf(version, hashTools(tools)))
    throw new Error(`the list that it gives for ${hash} has another hash`);
  for (const caveat of period ? caveats(known, version, period) : []) notice(caveat);
  console.log(
    visibleJson({ schemaVersion: 1, endpoint: report.url, toolsHash: hash, firstSeenAt, lastSeenAt, tools }),
  );
}

export async function show(settings: Settings, input: string, flags: ShowFlags): Promise<void> {
  const period = flags.at === undefined ? null : periodOf(flags.at);
  const [url, ...others] = new Set((await readTargets([input], notice)).map(urlOf));
  if (!url || others.length > 0) throw new UsageError("give the URL of one server");
  const index = new IndexReader(flags.index, settings);
  try {
    await printList(index, url, period);
  } catch (error) {
    if (error instanceof UserError) throw error;
    notice(`mcp-trust: the index cannot be read: ${messageOf(error)}`);
    process.exitCode = EXIT_NOT_READ;
  } finally {
    index.close();
  }
}
