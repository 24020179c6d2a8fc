import { plural } from "@mcp-trust/core";
import { GRADES, STATES } from "@mcp-trust/judge";
import { hostsOfOperator, type OperatorHost, operatorStamps } from "@mcp-trust/store/site";
import { splitBar } from "../html/charts.ts";
import { type Content, count, type Here, html, line } from "../html/markup.ts";
import { gradeMark, intro, quiet, section, table, tag } from "../html/parts.ts";
import { STATE_WORDS } from "../html/vocabulary.ts";
import { namesFor } from "../keys.ts";
import { type PagedList, pagedRoute } from "../paged.ts";
import { paths } from "../paths.ts";
import type { Route } from "../site.ts";

function hostRow({ root }: Here, { host, grades, flagged }: OperatorHost): Content[] {
  return [
    html`<a href="${root}${paths.host(host)}">${line(host, 100)}</a>
${flagged > 0 && tag({ label: `${count(flagged)} flagged`, tone: "bad" })}`,
    count(grades.length),
    gradeMark(GRADES.findLast((grade) => grades.includes(grade)) ?? null),
  ];
}

function spreads(hosts: OperatorHost[]): Content {
  const [grades, states] = [hosts.flatMap((one) => one.grades), hosts.flatMap((one) => one.states)];
  const byGrade = [...GRADES, null].map((grade) => ({
    label: grade ?? "No grade",
    tone: grade ?? "none",
    count: grades.filter((one) => one === grade).length,
  }));
  const byState = STATES.map((state) => ({
    ...STATE_WORDS[state],
    count: states.filter((one) => one === state).length,
  }));
  return html`<div class="panels">${section("grades", "Grades", splitBar(byGrade, grades.length))}
${section("states", "States", splitBar(byState, states.length))}</div>`;
}

function overview(name: string, all: OperatorHost[]): Content {
  const total = (pick: (host: OperatorHost) => number): number =>
    all.reduce((sum, one) => sum + pick(one), 0);
  const endpoints = plural(
    total(({ grades }) => grades.length),
    "listed endpoint",
  );
  const flagged = total((host) => host.flagged);
  const lead = `${plural(all.length, "host")} with ${endpoints}, ${flagged > 0 ? count(flagged) : "none"} of them flagged.`;
  return [intro(line(name), lead, "Operator"), spreads(all)];
}

/** The pages of one list share its overview, which takes as long as the list is. */
const overviews = new WeakMap<OperatorHost[], Content>();

function content(here: Here, { name, all, shown }: PagedList<OperatorHost>): Content {
  if (!overviews.has(all)) overviews.set(all, overview(name, all));
  const rows = shown.map((host) => hostRow(here, host));
  return [
    overviews.get(all),
    section("hosts", "Hosts", [
      quiet("Hosts are grouped by their domain alone. Those of a hosting service can have different owners."),
      table(["Host", "Endpoints", "Lowest grade"], rows),
    ]),
  ];
}

export const operatorRoute: Route = pagedRoute<OperatorHost>({
  folder: "operators",
  fewestRows: 2,
  stamps: ({ db, now }) => operatorStamps(db.scans, now),
  namesFor: ({ db }, key) => namesFor(db, "operators", key),
  rows: ({ db, now }, operator) => hostsOfOperator(db, operator, now),
  title: (operator) => `The hosts of ${operator}`,
  content: async (_site, list) => (here) => content(here, list),
});
