import { DAY, plural } from "@mcp-trust/core";
import { COUNTED_ROUNDS, countsAs } from "@mcp-trust/judge";
import type { Report } from "../feeds/shapes.ts";
import { columnChart } from "../html/charts.ts";
import { type Content, count, html, percent, utc } from "../html/markup.ts";
import { section } from "../html/parts.ts";
import { STATE_WORDS } from "../html/vocabulary.ts";
import type { ReportView } from "./view.ts";

const DAYS_SHOWN = 90;

/** A round, or a day of them. */
interface Period {
  label: string;
  successes: number;
  failures: number;
  latencyMs: number | null;
  score: number | null;
}

function range(values: (number | null)[], unit: string): string {
  const known = values.filter((value) => value !== null);
  const [low, high] = [count(Math.min(...known)), count(Math.max(...known))];
  return known.length === 0 ? "not measured" : `${low === high ? low : `${low} to ${high}`}${unit}`;
}

function charts(periods: Period[], slots: number): Content {
  const total = (pick: (period: Period) => number): number =>
    periods.reduce((sum, one) => sum + pick(one), 0);
  const [good, counted] = [total((one) => one.successes), total((one) => one.successes + one.failures)];
  const availability = columnChart({
    name: "Availability",
    summary: counted === 0 ? "not measured" : `${percent(good, counted)} of ${plural(counted, "round")}`,
    top: 1,
    slots,
    columns: periods.map(({ label, successes, failures }) => ({
      value: successes + failures === 0 ? null : 1,
      tone: failures === 0 ? "good" : successes === 0 ? "bad" : "warn",
      title: `${label}: ${successes} of ${successes + failures} answered`,
    })),
  });
  const measure = (name: string, unit: string, values: (number | null)[]): Content =>
    columnChart({
      name,
      summary: range(values, unit),
      top: Math.max(100, ...values.map((value) => value ?? 0)),
      slots,
      columns: values.map((value, at) => ({
        value,
        tone: "neutral",
        title: `${periods[at]?.label}: ${range([value], unit)}`,
      })),
    });
  const [latencies, scores] = [periods.map((one) => one.latencyMs), periods.map((one) => one.score)];
  return html`<div class="charts">${availability}${measure("Latency", " ms", latencies)}${measure("Score", "", scores)}</div>`;
}

function byRound({ history }: Report): Period[] {
  return history.slice(-COUNTED_ROUNDS).map(({ at, state, latencyMs, score }) => ({
    label: `${utc(at)}, ${STATE_WORDS[state].label}`,
    successes: Number(countsAs(state) === "success"),
    failures: Number(countsAs(state) === "failure"),
    latencyMs,
    score,
  }));
}

/** A day with no round keeps its place. */
function byDay({ days }: Report): Period[] {
  const known = new Map(days.map((one) => [one.day, one]));
  const last = Date.parse(days.at(-1)?.day ?? "");
  const length = Math.min(DAYS_SHOWN, (last - Date.parse(days[0]?.day ?? "")) / DAY + 1);
  return Array.from({ length }, (_, at) => {
    const label = new Date(last - (length - 1 - at) * DAY).toISOString().slice(0, 10);
    const { successes = 0, failures = 0, meanLatencyMs = null, score = null } = known.get(label) ?? {};
    return { label, successes, failures, latencyMs: meanLatencyMs, score };
  });
}

export function trends({ report }: ReportView): Content {
  const rounds = byRound(report);
  if (rounds.length === 0) return null;
  const days = report.days.length > 1 ? byDay(report) : [];
  return section(
    "history",
    "History",
    html`<h3>The last ${plural(rounds.length, "round")}, newest at the right</h3>${charts(rounds, COUNTED_ROUNDS)}
${days.length > 0 && html`<h3>By day, from ${days[0]?.label}</h3>${charts(days, Math.max(COUNTED_ROUNDS, days.length))}`}`,
  );
}
