import { codeOf, isObject, tryParseJson } from "@mcp-trust/core";
import type { Network } from "@mcp-trust/egress/addresses";
import {
  type Answer,
  Limited,
  type Preflight,
  type PreflightResult,
  type Question,
  questionShape,
  UNAVAILABLE,
} from "@mcp-trust/preflight";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Logger } from "pino";
import { discoveryApp } from "./discovery.ts";
import { type FormState, formPage } from "./page.ts";
import { callerOf, whyForeign } from "./request-guard.ts";

export interface PreflightService {
  preflight: Preflight;
  /** Whose `X-Forwarded-For` is believed. */
  proxies: readonly Network[];
}

export const REST_PATH = "/v1/preflight";
const FORM = "/trust/preflight/";
const BODY_BYTES = 16 * 1024;
const TOO_LARGE = `the body is over ${BODY_BYTES / 1024} KiB`;

type Failure = { status: 400 | 429 | 503; error: string };

export function preflightApp(
  { preflight, proxies }: PreflightService,
  publicUrl: () => Promise<string | null>,
  log: Logger,
): Hono {
  async function ask(c: Context, question: Question, isPerson = false): Promise<PreflightResult> {
    try {
      return await preflight.ask(question, { caller: callerOf(c, proxies), isPerson });
    } catch (error) {
      // Never the message, which could hold the URL.
      if (!(error instanceof Limited))
        log.error({ code: codeOf((error as Error).cause ?? error) }, "a preflight failed");
      throw error;
    }
  }

  async function outcomeOf(
    c: Context,
    given: unknown,
    isPerson: boolean,
  ): Promise<PreflightResult | Failure> {
    const { data: question, error: invalid } = questionShape.safeParse(given);
    if (!question) {
      const causes = invalid.issues.map(({ path, message }) => `${path.join() || "the body"} ${message}`);
      return { status: 400, error: causes.join("; ") };
    }
    return ask(c, question, isPerson).catch((error: unknown) => {
      const isLimited = error instanceof Limited;
      c.header("retry-after", String(isLimited ? error.retryAfterSeconds : 5));
      return isLimited ? { status: 429, error: error.message } : { status: 503, error: UNAVAILABLE };
    });
  }

  const page = async (c: Context, state: Omit<FormState, "base">): Promise<string> =>
    formPage({ ...state, base: (await publicUrl()) ?? new URL(c.req.url).origin });

  const app = new Hono().route("/", discoveryApp(publicUrl));
  for (const path of ["/mcp", REST_PATH, FORM]) {
    app.use(path, async (c, next) => {
      // Under no-store, Back finds no page and asks to post the form again.
      c.header("cache-control", path === FORM ? "private, no-cache" : "no-store");
      // Under no-referrer a browser posts our own form with `Origin: null`.
      c.header("referrer-policy", "same-origin");
      const refusal = whyForeign(c, await publicUrl());
      return refusal ? c.json({ error: refusal }, 403) : next();
    });
    app.post(path, bodyLimit({ maxSize: BODY_BYTES, onError: (c) => c.json({ error: TOO_LARGE }, 413) }));
  }

  app.post("/mcp", async (c) => {
    // The SDK is slow to load, and an export, a worker or a scheduler never needs it.
    const { answerMcp } = await import("./mcp.ts");
    const answerTo = async (question: Question): Promise<Answer> => (await ask(c, question)).answer;
    const response = await answerMcp(c.req.raw, await c.req.text(), answerTo);
    // Through the context, so that it gets the headers set above.
    return c.newResponse(response.body, response);
  });
  app.post(REST_PATH, async (c) => {
    const body = tryParseJson(await c.req.text());
    // Clients often write null for what they leave out.
    const given = isObject(body)
      ? Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null))
      : body;
    const outcome = await outcomeOf(c, given, false);
    return "answer" in outcome ? c.json(outcome.answer) : c.json({ error: outcome.error }, outcome.status);
  });
  for (const path of ["/mcp", REST_PATH])
    app.all(path, (c) => c.json({ error: "use POST" }, 405, { allow: "POST" }));

  app.get(FORM.slice(0, -1), (c) => c.redirect("preflight/"));
  app.get(FORM, async (c) => c.html(await page(c, {})));
  // A POST, so that the URL is in no log or history, and a link can cause no probe.
  app.post(FORM, async (c) => {
    const { target = "", action, mcp } = Object.fromEntries(new URLSearchParams(await c.req.text()));
    const typed = { target, action, isMcp: mcp !== undefined };
    const outcome = await outcomeOf(c, { target, action, ecosystem: typed.isMcp ? "mcp" : undefined }, true);
    if ("answer" in outcome) return c.html(await page(c, { ...typed, outcome }));
    return c.html(await page(c, { ...typed, problem: outcome.error }), outcome.status);
  });
  return app;
}
