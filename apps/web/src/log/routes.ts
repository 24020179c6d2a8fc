import {
  bundlePath,
  hashesAt,
  SIGHTS_PAGE,
  TILE_PATH,
  TILE_WIDTH,
  type Tile,
  tileNamed,
  tilePath,
  tilesOf,
  writeBundle,
} from "@mcp-trust/log";
import { entriesUnder, hashesIn, logSize, sightFields, sightsOnPage, signedLog } from "@mcp-trust/store/log";
import { stampOfSights } from "@mcp-trust/store/site";
import { listHead } from "../feeds/endpoints.ts";
import { SHAPES } from "../feeds/shapes.ts";
import { type Document, json, type Route, type Site } from "../site.ts";
import { logPage } from "./page.ts";

const BYTES = "application/octet-stream";

function text(body: string): Document {
  return { type: "text/plain; charset=utf-8", body };
}

function tileDocument({ db }: Site, tile: Tile, isBundle: boolean): Document {
  async function* body(): AsyncGenerator<Buffer> {
    yield isBundle ? writeBundle(await entriesUnder(db, tile)) : Buffer.concat(await hashesIn(db, tile));
  }
  return { type: BYTES, body: body() };
}

/** Null for a page that the log has not reached. Only the last page gives `logSize`, so the others stay the same. */
async function sightsPage(site: Site, page: number): Promise<Document | null> {
  const size = await logSize(site.db);
  if ((page - 1) * SIGHTS_PAGE >= size) return null;
  const sights = (await sightsOnPage(site.db, page)).map(({ entry, salt, late, ...sight }) => ({
    ...sightFields(sight),
    seal: { entry, salt, late },
  }));
  return json({ ...listHead(site), ...(size < page * SIGHTS_PAGE && { logSize: size }), sights });
}

const sights: Route = {
  pattern: /^api\/sights\/([1-9]\d{0,8})\.json$/,
  render: (site, [page]) => sightsPage(site, Number(page)),
  api: [
    {
      path: "api/sights/{page}.json",
      summary: "When each tool list and card was first seen, by fixed ranges of 1,000 log entries",
      answer: SHAPES.sights,
    },
  ],
};

/** Any width that a checkpoint may have had is served, for a reader that holds an older one. */
const tiles: Route = {
  pattern: new RegExp(`^log/${TILE_PATH.source}$`),
  async render(site, [folder = "", index = "", width]) {
    const [tile, log] = [tileNamed(folder, index, width), await signedLog(site.db)];
    if (!tile || !log || tile.index * TILE_WIDTH + tile.width > hashesAt(tile.level, log.size)) return null;
    return tileDocument(site, tile, folder === "entries");
  },
};

const checkpoint: Route = {
  pattern: /^log\/(checkpoint|key)$/,
  async render({ db }, [name]) {
    const log = await signedLog(db);
    return log && text(name === "key" ? `${log.verifierKey}\n` : log.note);
  },
  // The checkpoint is written last, so that all that it signs is there before it.
  async *files(site, earlier) {
    const log = await signedLog(site.db);
    if (!log) return;
    for (const tile of tilesOf(log.size)) {
      // A log is only added to, so within one a path always holds the same.
      const stamp = `${log.verifierKey} ${tilePath(tile)}`;
      if (earlier.keep(stamp)) continue;
      yield [`log/${tilePath(tile)}`, tileDocument(site, tile, false), stamp];
      if (tile.level === 0) yield [`log/${bundlePath(tile)}`, tileDocument(site, tile, true), stamp];
    }
    for (let page = 1; (page - 1) * SIGHTS_PAGE < log.size; page++) {
      const reach = Math.min(await logSize(site.db), page * SIGHTS_PAGE);
      const stamp = [reach, page, await stampOfSights(site.db, page)].join();
      const document = earlier.keep(stamp) ? null : await sightsPage(site, page);
      if (document) yield [`api/sights/${page}.json`, document, stamp];
    }
    yield ["log/key", text(`${log.verifierKey}\n`)];
    yield ["log/checkpoint", text(log.note)];
  },
};

export const logRoutes: Route[] = [sights, tiles, checkpoint, logPage];
