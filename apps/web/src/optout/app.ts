import { messageOf, UserError } from "@mcp-trust/core";
import {
  actOnRequest,
  type PageContext,
  presentOf,
  startByForm,
  startForReport,
  TooManyRequests,
} from "@mcp-trust/optout";
import { type Database, listOptOuts, type Operation } from "@mcp-trust/store";
import { hasReport, knownById, notesOn, requestsOnPage } from "@mcp-trust/store/optout";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Logger } from "pino";
import { type FormState, formPage, problemPage, requestPage } from "./pages.ts";
import { type ReportForm, reportFormPage } from "./report-form.ts";

export interface OptOutOptions {
  db: Database;
  log: Logger;
  operation(): Promise<Pick<Operation, "publicUrl" | "contact">>;
  now?(): Date;
}

const FORM = "/trust/optout/";
const REQUEST = `${FORM}:key{[0-9a-f]+}`;
const REPORT = `${FORM}report`;
const FORM_BYTES = 8 * 1024;

// A request's address is its secret, so no cache, search engine or other site may learn it.
const PRIVATE_HEADERS = {
  "cache-control": "no-store",
  "x-robots-tag": "noindex",
};

async function fieldsOf(c: Context): Promise<Record<string, string | undefined>> {
  return Object.fromEntries(new URLSearchParams(await c.req.text()));
}

function statusOf(error: UserError): 400 | 429 {
  return error instanceof TooManyRequests ? 429 : 400;
}

async function reportFormOf(db: Database, id: string): Promise<ReportForm | null> {
  const [endpoint] = /^[\da-f]{20}$/.test(id) && (await hasReport(db, id)) ? await knownById(db, id) : [];
  return endpoint ? { id, url: endpoint.url, note: (await notesOn(db, [id]))[0]?.text ?? "" } : null;
}

/** The pages under /trust/optout/. A GET never changes anything: link scanners open every link in a mail. */
export function optOutApp({ db, log, operation, now = () => new Date() }: OptOutOptions): Hono {
  const context = async (): Promise<PageContext> => ({ db, now, publicUrl: (await operation()).publicUrl });
  const form = async (more: Partial<FormState> = {}) =>
    formPage({
      optedOutHosts: (await listOptOuts(db)).length,
      contact: (await operation()).contact,
      ...more,
    });
  const tooLarge = problemPage("That is too long", "Go back, and shorten it.");

  const app = new Hono();
  app.use(`${FORM}*`, async (c, next) => {
    for (const [name, value] of Object.entries(PRIVATE_HEADERS)) c.header(name, value);
    await next();
  });
  app.post(`${FORM}*`, bodyLimit({ maxSize: FORM_BYTES, onError: (c) => c.html(tooLarge, 413) }));
  app.get("/trust/optout", (c) => c.redirect("optout/"));
  app.get(FORM, async (c) => {
    const direction = c.req.query("direction") === "in" ? "in" : "out";
    return c.html(await form({ typed: c.req.query("target"), direction }));
  });
  app.post(FORM, async (c) => {
    const { target: typed = "", direction: chosen } = await fieldsOf(c);
    const direction = chosen === "in" ? "in" : "out";
    try {
      return c.redirect(await startByForm(await context(), typed, direction), 303);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return c.html(await form({ typed, direction, problem: error.message }), statusOf(error));
    }
  });
  app.on(["GET", "POST"], REPORT, async (c) => {
    const report = await reportFormOf(db, c.req.query("id") ?? "");
    if (!report) return c.html(problemPage("No such report", "Follow the link on the report itself."), 404);
    if (c.req.method !== "POST") return c.html(reportFormPage(report));
    const { note = "", direction: chosen } = await fieldsOf(c);
    const direction = chosen === "retry" ? "retry" : "note";
    try {
      return c.redirect(await startForReport(await context(), report.id, direction, note), 303);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return c.html(reportFormPage({ ...report, note, problem: error.message }), statusOf(error));
    }
  });
  app.get(REQUEST, async (c) => {
    const requests = await requestsOnPage(db, c.req.param("key"));
    const shown = await Promise.all(
      requests.map(async (request) => ({ request, present: await presentOf(db, request) })),
    );
    if (shown.length > 0) return c.html(requestPage(shown));
    return c.html(
      problemPage("No such request", "The link is not whole, or its request was closed long ago."),
      404,
    );
  });
  app.post(REQUEST, async (c) => {
    const { id = "", action } = await fieldsOf(c);
    const key = c.req.param("key");
    if (action === "withdraw" || action === "look") await actOnRequest(await context(), key, id, action);
    return c.redirect(key, 303);
  });
  app.onError((error, c) => {
    log.error(`an opt-out page failed: ${messageOf(error)}`);
    return c.html(problemPage("The index cannot be read just now", "Please try again in a minute."), 503);
  });
  return app;
}
