import { messageOf } from "@mcp-trust/core";
import { type Database, type Operation, readState } from "@mcp-trust/store";
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import type { Logger } from "pino";
import { CONTENT_POLICY } from "../html/layout.ts";
import { optOutApp } from "../optout/app.ts";
import { problemPage } from "../pages/problem.ts";
import { rootFrom } from "../paths.ts";
import { type PreflightService, preflightApp } from "../preflight/app.ts";
import { MOUNTS } from "../routes.ts";
import { BadParameter, NotReady, type Route, type Site } from "../site.ts";
import { type Built, build } from "./answers.ts";
import { cachesOf } from "./caches.ts";
import { sendDownload } from "./downloads.ts";
import { healthApp } from "./health.ts";
import { queryFor } from "./parameters.ts";
import { NoScratchSpace } from "./scratch-files.ts";
import { sendBuilt } from "./send.ts";
import { takingTurns } from "./turns.ts";

export interface WebOptions {
  db: Database;
  /** The settings that the index is running with now. */
  operation(): Promise<Operation>;
  log: Logger;
  preflightService: PreflightService;
}

const SAFETY_HEADERS = {
  "content-security-policy": `${CONTENT_POLICY}; frame-ancestors 'none'`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
};

/** People get a page, and programs JSON. */
function problem(c: Context, status: 400 | 404 | 503, error: string): Response {
  const path = /^\/trust\/(?!api\/|badges\/|.*\.(?:atom|gz|csv)$|data\/manifest)(.*)/.exec(
    new URL(c.req.url).pathname,
  )?.[1];
  if (path === undefined) return c.json({ error }, status);
  return c.html(problemPage(rootFrom(path), status, error), status);
}

export function createApp({ db, log, operation, preflightService }: WebOptions): Hono {
  const cachesSince = cachesOf(db);
  const inTurn = takingTurns(db.hasOneSession ? 1 : 2);

  async function answer(c: Context, route: Route, captured: string[], url: URL): Promise<Response> {
    const erasure = await readState(db, "erasure");
    const caches = cachesSince(erasure);
    const siteNow = async (): Promise<Site> => {
      const settings = await operation();
      return { db, settings, now: new Date(), isExport: false, remember: caches.remember };
    };
    const download = await route.download?.(await siteNow(), captured);
    if (download) return sendDownload(c, download);
    const query = queryFor(route, url.searchParams);
    const make = async (): Promise<Built | null> => {
      const site = await siteNow();
      const document = await route.render(site, captured, query);
      return document && build(document, site.now);
    };
    // All who ask for the home page share one build, so it cannot crowd out the others and need not wait.
    const isHome = url.pathname === "/trust/" && query.size === 0;
    const built = await caches.answer(url.pathname, query, isHome ? make : () => inTurn(make));
    if (!built) return c.notFound();
    const isErased = async (): Promise<boolean> => erasure !== (await readState(db, "erasure"));
    // A file takes long to build, and a host may have opted out meanwhile.
    if (!("bytes" in built) && (await isErased())) return answer(c, route, captured, url);
    return sendBuilt(c, built, isErased);
  }

  const app = new Hono();
  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) c.header(name, value);
    await next();
  });
  app.route("/", healthApp(db));
  app.route("/", optOutApp({ db, log, operation }));
  app.route(
    "/",
    preflightApp(preflightService, async () => (await operation()).publicUrl, log),
  );
  app.get("/", (c) => c.redirect("trust/"));
  app.get("/trust", (c) => c.redirect("trust/"));
  for (const [prefix, routes] of Object.entries(MOUNTS)) {
    app.on(
      ["GET", "OPTIONS"],
      `${prefix}*`,
      cors({ allowMethods: ["GET", "HEAD"], exposeHeaders: ["etag"] }),
    );
    app.get(`${prefix}*`, (c) => {
      const url = new URL(c.req.url);
      const path = url.pathname.slice(prefix.length);
      for (const route of routes) {
        const [matched, ...captured] = route.pattern.exec(path) ?? [];
        if (matched !== undefined) return answer(c, route, captured, url);
      }
      const isFolder = /^\w+$/.test(path) && routes.some(({ pattern }) => pattern.test(`${path}/`));
      return isFolder ? c.redirect(`${path}/${url.search}`) : c.notFound();
    });
  }
  app.notFound((c) => problem(c, 404, "not found"));
  app.onError((error, c) => {
    if (error instanceof BadParameter) return problem(c, 400, error.message);
    c.header("retry-after", "5");
    if (error instanceof NotReady) return problem(c, 503, error.message);
    log.error(`a request failed: ${messageOf(error)}`);
    if (error instanceof NoScratchSpace)
      return problem(c, 503, "this answer needs a temporary file, which the server cannot write");
    return problem(c, 503, "the index cannot be read just now");
  });
  return app;
}
