import { DAY } from "@mcp-trust/core";
import type { Grade } from "@mcp-trust/judge";
import { FRESH_MS } from "@mcp-trust/store";
import type { Ages } from "@mcp-trust/store/site";
import { type Format, makeBadge } from "badge-maker";
import { LRUCache } from "lru-cache";
import { STATE_WORDS } from "../html/vocabulary.ts";
import type { Document, Site } from "../site.ts";
import type { IndexRow } from "./shapes.ts";

export const BADGE_TYPE = "image/svg+xml";

const COLOURS: Record<Grade, string> = {
  A: "#17753f",
  B: "#1c66a8",
  C: "#8a6400",
  D: "#b34c0a",
  F: "#b3261e",
};
const GREY = "#6b7075";

/** Drawing is slow, and all endpoints with one score and date have the same badge. */
const drawn = new LRUCache<string, string, Format>({
  max: 2000,
  memoMethod: (_key, _stale, { context }) => makeBadge(context),
});

export function isFresh({ grade, gradedAt }: IndexRow, graceDays: number, now: Date): boolean {
  return grade !== null && now.getTime() - Date.parse(gradedAt ?? "") <= FRESH_MS + graceDays * DAY;
}

/** For an export's stamps, which must change when `isFresh` does. */
export function agesOf({ now }: Site): Ages {
  return { now, freshSince: new Date(now.getTime() - FRESH_MS) };
}

function messageOf({ grade, score, state, gradedAt, checkedAt }: IndexRow): string {
  if (grade === null) return checkedAt ? `not measured · ${checkedAt.slice(0, 10)}` : "not measured";
  const gate = STATE_WORDS[state].tone === "gated" && STATE_WORDS[state].label.toLowerCase();
  return [`${grade} ${score}`, gate, gradedAt?.slice(0, 10)].filter(Boolean).join(" · ");
}

/** Shows the lowest grade among the rows, and is grey unless it is fresh. No server's text goes into it. */
export function badge(rows: (IndexRow & { graceDays: number })[], now: Date): Document {
  const rank = ({ score, grade }: IndexRow): number => (score ?? 999) + (grade === "A" ? 0.5 : 0);
  const [row] = rows.toSorted((a, b) => rank(a) - rank(b));
  const areFresh = rows.every((one) => isFresh(one, one.graceDays, now));
  const isPartial = row?.grade && !areFresh && rows.length > 1;
  const color = row?.grade && areFresh ? COLOURS[row.grade] : GREY;
  const message = row ? messageOf(row) + (isPartial ? " · partly measured" : "") : "not listed";
  return {
    type: `${BADGE_TYPE}; charset=utf-8`,
    body: drawn.memo(`${color} ${message}`, { context: { label: "MCP Trust", message, color } }),
  };
}
