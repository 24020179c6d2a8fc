import { randomUUID } from "node:crypto";
import { clip, plural, visible } from "@mcp-trust/core";
import { type ShownChange, wordsOf } from "@mcp-trust/engine";
import { SEVERITIES, type WordEdit } from "@mcp-trust/judge";
import { z } from "zod";

const shownChange = z.object({
  severity: z.enum(SEVERITIES),
  sentence: z.string(),
  /** The words that a text lost and gained. */
  removed: z.string().optional(),
  added: z.string().optional(),
});

export const noticeShape = z.object({
  id: z.string().regex(/^[\w-]+$/),
  type: z.enum(["changed", "down", "recovered", "unverified", "test"]),
  timestamp: z.string(),
  data: z.object({
    name: z.string(),
    /** Null when it is about no single server. */
    url: z.string().nullable(),
    severity: z.enum(SEVERITIES),
    sentence: z.string(),
    changes: z.array(shownChange),
    /** How many more changes there are than `changes` holds. */
    omitted: z.int(),
    seenHash: z.string().optional(),
    /** What to run next. */
    command: z.string().optional(),
  }),
});
export type Notice = z.infer<typeof noticeShape>;

/** What a notice is about. */
export type About = Pick<Notice["data"], "name" | "url">;

export const OURSELVES: About = { name: "mcp-trust watch", url: null };

interface News extends Pick<Notice["data"], "severity" | "sentence" | "seenHash" | "command"> {
  /** The worst first. */
  changes?: ShownChange[];
}

const MAX_CHANGES = 5;
const MAX_TEXT = 400;

function oneLine(text: string): string {
  return clip(visible(clip(text, MAX_TEXT).replace(/\r?\n/g, "↵")), MAX_TEXT);
}

function wordsThatWere(op: WordEdit["op"], change: ShownChange): string | undefined {
  const texts = wordsOf(change)
    .filter((word) => word.op === op)
    .map(({ text }) => text.trim());
  return texts.length > 0 ? oneLine(texts.join(" … ")) : undefined;
}

/** It is small whatever the server sent, and each text in it is one visible line. */
export function noticeOf(type: Notice["type"], { name, url }: About, news: News): Notice {
  const { severity, sentence, changes = [], seenHash, command } = news;
  return {
    id: `msg_${randomUUID()}`,
    type,
    timestamp: new Date().toISOString(),
    data: {
      name: oneLine(name),
      url,
      severity,
      sentence: oneLine(sentence),
      changes: changes.slice(0, MAX_CHANGES).map((change) => ({
        severity: change.severity,
        sentence: oneLine(change.sentence),
        removed: wordsThatWere("removed", change),
        added: wordsThatWere("added", change),
      })),
      omitted: Math.max(0, changes.length - MAX_CHANGES),
      seenHash,
      command: command && visible(command),
    },
  };
}

export function testNotice(): Notice {
  return noticeOf("test", OURSELVES, { severity: "cosmetic", sentence: "Notices reach you here." });
}

export function headlineOf({ type, data: { name, url, severity } }: Notice): string {
  const down = url === null ? "cannot look at the servers" : "is down";
  const unverified = "fails verification";
  const words = { changed: `changed (${severity})`, down, recovered: "recovered", unverified, test: "test" };
  return `${name} ${words[type]}`;
}

/** Chat and mail programs make a link or a mention of anything that looks like one, even in plain text. */
export function defanged(text: string): string {
  return text
    .replace(/:(?=\/\/)/g, "[:]")
    .replace(/[@＠]/g, "[at]")
    .replace(/(?<=[\p{L}\p{N}\p{M}_-])[.。．｡](?=\p{L}|\d{1,3}\.\d)/gu, "[.]");
}

/** The lines under the headline. `quote` is applied to all that a server may have written. */
export function linesOf({ data }: Notice, quote: (text: string) => string = (text) => text): string[] {
  const { name, url, sentence, changes, omitted, command } = data;
  return [
    url !== name && url,
    sentence !== changes[0]?.sentence && quote(sentence),
    ...changes.flatMap((change) => [
      `${change.severity}: ${quote(change.sentence)}`,
      change.removed && `  - ${quote(change.removed)}`,
      change.added && `  + ${quote(change.added)}`,
    ]),
    omitted > 0 && `and ${plural(omitted, "more change")}: mcp-trust drift shows them all`,
    command && `${data.seenHash ? "To approve it" : "To review it"}: ${command}`,
  ].filter((line): line is string => Boolean(line));
}
