import { messageOf } from "@mcp-trust/core";
import { type Database, type Operation, readState } from "@mcp-trust/store";
import { Hono } from "hono";
import type { Logger } from "pino";
import { AnswerCache, type Built, build } from "./answers.ts";
import { healthApp } from "./health.ts";
import { ROUTES } from "./routes.ts";
import { BadParameter } from "./site.ts";

export interface WebOptions {
  db: Database;
  /** The settings that the index is running with now. */
  operation(): Promise<Operation>;
  log: Logger;
}

const PREFIX = "/trust/";
const SAFETY_HEADERS = {
  "content-security-policy": "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
};

async function answerFor({ db, operation }: WebOptions, url: URL): Promise<Built | null> {
  const site = { db, settings: await operation(), now: new Date() };
  for (const route of ROUTES) {
    const [matched, ...captured] = route.pattern.exec(url.pathname.slice(PREFIX.length)) ?? [];
    if (matched === undefined) continue;
    const document = await route.render(site, captured, url.searchParams);
    return document && build(document, site.now);
  }
  return null;
}

function holdsTag(ifNoneMatch: string | undefined, etag: string): boolean {
  const bare = (tag: string): string => tag.trim().replace(/^W\//, "");
  return ifNoneMatch?.split(",").some((tag) => bare(tag) === bare(etag) || bare(tag) === "*") ?? false;
}

export function createApp(options: WebOptions): Hono {
  const { db, log } = options;
  const cache = new AnswerCache();
  const app = new Hono();
  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) c.header(name, value);
    await next();
  });
  app.route("/", healthApp(db));
  app.get("/", (c) => c.redirect("trust/"));
  app.get("/trust", (c) => c.redirect("trust/"));
  app.get(`${PREFIX}*`, async (c) => {
    const url = new URL(c.req.url);
    const erasure = await readState(db, "erasure");
    const built = await cache.get(url.pathname + url.search, erasure, () => answerFor(options, url));
    if (!built) return c.notFound();
    const headers = { etag: built.etag, "cache-control": "no-cache", "access-control-allow-origin": "*" };
    if (holdsTag(c.req.header("if-none-match"), built.etag)) return c.body(null, 304, headers);
    return c.body(built.bytes as Uint8Array<ArrayBuffer>, 200, { ...headers, "content-type": built.type });
  });
  app.notFound((c) => c.json({ error: "not found" }, 404));
  app.onError((error, c) => {
    if (error instanceof BadParameter) return c.json({ error: error.message }, 400);
    log.error(`a request failed: ${messageOf(error)}`);
    return c.json({ error: "the index cannot be read just now" }, 503, { "retry-after": "5" });
  });
  return app;
}
