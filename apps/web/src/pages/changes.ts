import { DAY, plural } from "@mcp-trust/core";
import { SEVERITIES } from "@mcp-trust/judge";
import type { EventGroup } from "@mcp-trust/store";
import { dayOf, groupsOfDay, lastDay, stampOfEvents } from "@mcp-trust/store/site";
import { z } from "zod";
import { EVENT_PARAMETERS, readEventFilter } from "../feeds/event-filter.ts";
import { CAPABILITY_OPTIONS } from "../html/capabilities.ts";
import { groupList } from "../html/changes.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, line } from "../html/markup.ts";
import { intro, PAGE_ROWS, pager, quiet, section, select } from "../html/parts.ts";
import { KIND_WORDS, SEVERITY_WORDS } from "../html/vocabulary.ts";
import { reading } from "../http/parameters.ts";
import { withQuery } from "../paths.ts";
import { type Group, newestGroups, withEvents } from "../queries/groups.ts";
import { type Document, type Route, type Site, single } from "../site.ts";
import { leftOutOfSlim } from "../slim.ts";

/** The filters that were given a value. A form also sends those that were not. */
function filtersIn(query: URLSearchParams): URLSearchParams {
  return new URLSearchParams([...query].filter(([, value]) => value !== ""));
}

function dayPath(day: string, number: number): string {
  return `changes/${day}/${number}.html`;
}

function filterForm({ root }: Here, filters: URLSearchParams): Content {
  const choose = (name: string, label: string, options: [string, string][]): Content =>
    select(name, label, [["", "All"], ...options], filters.get(name) ?? "");
  const severities: [string, string][] = SEVERITIES.map((one) => [one, SEVERITY_WORDS[one].label]);
  const others = [...filters]
    .filter(([name]) => !["severity", "kind", "capability"].includes(name))
    .slice(0, 20);
  const named = others.map(([name, value]) =>
    name === "endpoint" && !value.includes("://")
      ? plural(value.split(",").length, "endpoint")
      : `${name} ${value}`,
  );
  return html`<form class="filters" action="${root}changes/">
${others.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
${choose("severity", "Severity", severities)}${choose("kind", "Kind", Object.entries(KIND_WORDS))}
${choose("capability", "New capability", CAPABILITY_OPTIONS)}
<button class="minor">Apply</button></form>
${others.length > 0 && quiet(html`Only for ${line(named.join(", "))}. <a href="${root}changes/">Show all changes</a>`)}`;
}

function changesPage(
  site: Site,
  path: string,
  filters: URLSearchParams,
  groups: Group[],
  onwards: (here: Here) => Content,
): Document {
  const days = [...new Set(groups.map(({ newestAt }) => dayOf(newestAt)))];
  const ofDay = (day: string): Group[] => groups.filter(({ newestAt }) => dayOf(newestAt) === day);
  return page(site, path, { title: "Changes", section: "changes/" }, (here) => [
    intro(
      "Changes",
      html`What servers changed between two of our visits. One edit on many endpoints of an operator is shown once.
Follow <a href="${here.root + withQuery("changes.atom", filters)}">these</a> or
<a href="${here.root}review.atom">only those to review</a> as a feed.`,
    ),
    !here.isExport && filterForm(here, filters),
    days.map((day) => section(`day-${day}`, day, groupList(here, ofDay(day)))),
    groups.length === 0 &&
      quiet("No such change has been seen. The first visit to a server is only a baseline."),
    onwards(here),
  ]);
}

async function newest(site: Site, query: URLSearchParams): Promise<Document> {
  const filters = filtersIn(query);
  const filter = readEventFilter(filters);
  const groups = await site.remember(`changes?${filters}`, () => newestGroups(site.db, filter, PAGE_ROWS));
  const last = groups.at(-1);
  return changesPage(site, "changes/", filters, groups, (here) => {
    if (!last || here.isSlim) return null;
    const day = dayOf(last.newestAt);
    return html`<p class="more"><a href="${here.root + withQuery(dayPath(day, 1), filters)}">All of ${day}, and earlier days</a></p>`;
  });
}

interface Day {
  day: string;
  groups: EventGroup[];
  earlier: string | null;
  filters: URLSearchParams;
}

async function readDay({ db }: Site, day: string, filters: URLSearchParams): Promise<Day> {
  const filter = readEventFilter(filters);
  return {
    day,
    filters,
    groups: await groupsOfDay(db, filter, day),
    earlier: await lastDay(db, filter, day),
  };
}

async function dayPage(
  site: Site,
  { day, groups, earlier, filters }: Day,
  number: number,
): Promise<Document> {
  const shown = await withEvents(site.db, groups.slice((number - 1) * PAGE_ROWS, number * PAGE_ROWS));
  return changesPage(site, dayPath(day, number), filters, shown, (here) => [
    pager(number, groups.length, (other) => here.root + withQuery(dayPath(day, other), filters)),
    earlier &&
      html`<p class="more"><a href="${here.root + withQuery(dayPath(earlier, 1), filters)}">Earlier: ${earlier}</a></p>`,
  ]);
}

const days: Route = {
  pattern: /^changes\/(2\d{3}-\d\d-\d\d)\/([1-9]\d{0,4})\.html$/,
  async render(site, [date = "", number], query) {
    if (!z.iso.date().safeParse(date).success) return null;
    const filters = filtersIn(query);
    const day = await site.remember(`changes?${date}&${filters}`, () => readDay(site, date, filters));
    return day.groups.length > (Number(number) - 1) * PAGE_ROWS ? dayPage(site, day, Number(number)) : null;
  },
  async *files(site, earlier) {
    for (let date = await lastDay(site.db, {}); date !== null; ) {
      const dayBefore = await lastDay(site.db, {}, date);
      const [since, until] = [new Date(date), new Date(Date.parse(date) + DAY)];
      const stamp = [date, dayBefore, await stampOfEvents(site.db, { since, until })].join();
      if (!earlier.keep(stamp)) {
        const day = await readDay(site, date, new URLSearchParams());
        for (let number = 1; (number - 1) * PAGE_ROWS < day.groups.length; number++)
          yield [dayPath(date, number), await dayPage(site, day, number), stamp];
      }
      date = dayBefore;
    }
  },
};

export const changesRoutes: Route[] = [leftOutOfSlim(days), single("changes/", newest)].map((route) =>
  reading(Object.keys(EVENT_PARAMETERS), route),
);
