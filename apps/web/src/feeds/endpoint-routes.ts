import { differenceOf } from "@mcp-trust/core";
import { addressesIn } from "@mcp-trust/sources/pasted";
import { type Dossier, dossierBatches, dossiers, readAhead } from "@mcp-trust/store";
import {
  endpointsSpelt,
  latestEvents,
  reportStamps,
  sharedHashesAmong,
  sharedOperators,
} from "@mcp-trust/store/site";
import { z } from "zod";
import { paths } from "../paths.ts";
import { alone } from "../queries/groups.ts";
import { EVENTS_SHOWN, reportPage } from "../report/page.ts";
import type { ReportView } from "../report/view.ts";
import { BadParameter, family, json, type Route, readQuery, type Site, someText } from "../site.ts";
import { ATOM_TYPE, feedOf } from "./atom.ts";
import { agesOf, BADGE_TYPE, badge } from "./badge.ts";
import { reportOf } from "./endpoints.ts";
import { indexFeed } from "./index-feed.ts";
import { SHAPES } from "./shapes.ts";

async function subjectsOf({ db, now }: Site, batch: Dossier[]): Promise<ReportView[]> {
  const ids = batch.map(({ row }) => row.id);
  const events = await latestEvents(db, ids, EVENTS_SHOWN);
  const hosts = batch.map(({ row }) => row.host);
  const operators = await sharedOperators(db, hosts);
  const hashes = batch.flatMap(({ row }) => row.toolsHash ?? []);
  const shared = await sharedHashesAmong(db, hashes);
  return batch.map((dossier) => ({
    ...dossier,
    report: reportOf(dossier, now),
    events: events.get(dossier.row.id) ?? [],
    operator: operators.get(dossier.row.host) ?? null,
    sharesTools: shared.includes(dossier.row.toolsHash ?? ""),
  }));
}

async function* subjectBatches(site: Site, ids: string[]): AsyncGenerator<ReportView[]> {
  for await (const batch of dossierBatches(site.db, ids)) yield await subjectsOf(site, batch);
}

const reports = family<ReportView>(
  {
    key: /[0-9a-f]{20}/,
    nameOf: ({ row }) => row.id,
    find: async (site, id) => (await subjectsOf(site, await dossiers(site.db, [id])))[0],
    stamps: (site) => reportStamps(site.db, agesOf(site)),
    named: (site, ids) => readAhead(subjectBatches(site, ids)),
  },
  [
    {
      path: paths.report("{id}"),
      render: (_site, { report }) => json(report),
      api: { summary: "One endpoint, with all that its grade was computed from", answer: SHAPES.endpoint },
    },
    {
      path: paths.endpointBadge("{id}"),
      inSlim: false,
      render: ({ now }, { report, row }) =>
        badge(report.listed ? [{ ...report, graceDays: row.graceDays }] : [], now),
      api: { summary: "An endpoint's badge", answer: BADGE_TYPE },
    },
    {
      path: paths.endpointFeed("{id}"),
      inSlim: false,
      render: (site, { row, events }) =>
        feedOf(site, { path: paths.endpointFeed(row.id), key: row.id, title: row.url }, events.map(alone)),
      api: { summary: "An endpoint's latest changes", answer: ATOM_TYPE },
    },
    { path: paths.endpoint("{id}"), render: reportPage },
  ],
);

const lookUp: Route = {
  pattern: /^api\/lookup$/,
  async render({ db, now }, _captured, query) {
    const { url } = readQuery(z.object({ url: someText(4096) }), query);
    const addresses = addressesIn(url);
    if (addresses.length === 0) throw new BadParameter("url must be, or hold, one http or https URL");
    const [closest] = await endpointsSpelt(db, addresses);
    const [dossier] = closest ? await dossiers(db, [closest.id]) : [];
    if (!dossier) return null;
    return json({
      ...reportOf(dossier, now),
      differsBy: differenceOf(addresses, dossier.row.url) || undefined,
    });
  },
  api: [
    {
      path: "api/lookup",
      summary: "The report of the endpoint at a URL. Nothing is probed",
      answer: SHAPES.endpoint.extend({
        differsBy: z.string().optional().describe("How its URL differs from the one that was asked about"),
      }),
      query: { url: "Required. The endpoint's URL, or a config or command that holds it" },
    },
  ],
};

export const endpointRoutes: Route[] = [reports, lookUp, indexFeed];
