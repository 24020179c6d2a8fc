import { randomUUID } from "node:crypto";
import type { DiscoveryReport } from "@mcp-trust/card";
import { hostOf, pause, SECOND } from "@mcp-trust/core";
import type { EgressOptions } from "@mcp-trust/egress";
import { type LockEntry, seenHashOf } from "@mcp-trust/engine";
import type { PackageTarget } from "@mcp-trust/sources/package-target";
import { endpointAnswer, notAssessed, packageAnswer } from "./answer/answer.ts";
import type { EndpointView } from "./answer/endpoint-view.ts";
import { type PinnedServer, pinnedServer, underPolicy } from "./answer/policy.ts";
import type { Answer, PackageReport, Question } from "./answer/shapes.ts";
import type { NOT_ASSESSED } from "./answer/words.ts";
import type { Known, Ledger } from "./ledger/ledger.ts";
import { Limited, Limits, type Quotas } from "./ledger/limits.ts";
import { type LookupContext, liveCards, liveView } from "./lookup/live.ts";
import { lookUpPackage } from "./lookup/packages.ts";
import { SharedLookups } from "./lookup/shared.ts";
import { type AskedTarget, classify, type UrlTarget } from "./question/target.ts";

export interface PreflightOptions {
  ledger: Ledger;
  quotas: Quotas;
  /** A base URL. Null leaves packages unchecked. */
  osv: string | null;
  osvProxy?: EgressOptions["proxy"];
  probesLive: boolean;
  /** The servers in a team's lock file. Asked for each question, so that an approval takes effect at once. */
  policy?(): LockEntry[];
  /** Asked for each live look-up, since a web process takes its pace and contact from the index. */
  manners(): Promise<{ egress: EgressOptions; spacingMs: number }>;
}

export interface Asker {
  /** Whom the limits count. */
  caller: string;
  /** A person also gets a card report for a URL that is not probed. */
  wantsCards?: boolean;
}

export interface PreflightResult {
  answer: Answer;
  /** It quotes the server at length, so it is for people alone. */
  cards: DiscoveryReport | null;
}

/** One question on its way to an answer. */
interface Request extends Asker {
  question: Question;
  dueAt: number;
}

/** Of the 8.5 s that are promised, the rest is for sending the answer. */
const ANSWER_WITHIN_MS = 8 * SECOND;

/** "May I connect this?" The one function behind MCP, REST and the form. */
export class Preflight {
  readonly #options: PreflightOptions;
  readonly #limits: Limits;
  readonly #views = new SharedLookups<EndpointView>();
  readonly #pinnedViews = new SharedLookups<EndpointView>();
  readonly #cards = new SharedLookups<DiscoveryReport>();
  readonly #packages = new SharedLookups<PackageReport>();

  constructor(options: PreflightOptions) {
    this.#options = options;
    this.#limits = new Limits(options.ledger, options.quotas);
  }

  /** It rejects with `Limited`, or when the ledger cannot be read. */
  async ask(question: Question, asker: Asker): Promise<PreflightResult> {
    const request = { ...asker, question, dueAt: Date.now() + ANSWER_WITHIN_MS };
    const target = classify(question);
    const answered = new AbortController();
    const late = pause(ANSWER_WITHIN_MS, answered.signal).then(() => ({
      answer: notAssessed(question, target.kind, "late"),
      cards: null,
    }));
    return Promise.race([this.#assess(request, target), late]).finally(() => answered.abort());
  }

  async #assess(request: Request, target: AskedTarget): Promise<PreflightResult> {
    await this.#limits.countQuestion(request.caller);
    if ("url" in target) return this.#url(request, target);
    if (target.kind === "package") return { answer: await this.#package(request, target), cards: null };
    return { answer: notAssessed(request.question, target.kind, target.kind), cards: null };
  }

  async #sharing<Value>(
    shared: SharedLookups<Value>,
    key: string,
    { question, caller, dueAt }: Request,
    lookUp: (context: LookupContext) => Promise<Value>,
  ): Promise<Value> {
    const { ledger, manners } = this.#options;
    const context = { ...(await manners()), ledger, limits: this.#limits, caller, dueAt };
    let isOwn = false;
    const get = (): Promise<Value> =>
      shared.get(key, JSON.stringify([question.action, question.ecosystem]), context.spacingMs, () => {
        isOwn = true;
        return lookUp(context);
      });
    // Another caller's spent quota is no reason to refuse this one.
    return get().catch((error: unknown) =>
      error instanceof Limited && error.scope === "caller" && !isOwn ? get() : Promise.reject(error),
    );
  }

  async #package(request: Request, target: PackageTarget): Promise<Answer> {
    const base = target.ecosystems.length > 0 ? this.#options.osv : null;
    const report = await this.#sharing(
      this.#packages,
      JSON.stringify(target),
      request,
      async ({ egress }) => {
        if (base !== null) await this.#limits.countLookUp(request.caller);
        return lookUpPackage(target, base, { ...egress, proxy: this.#options.osvProxy }, request.dueAt);
      },
    );
    return packageAnswer(request.question, report);
  }

  async #hasOptedOut({ url, spellings }: UrlTarget): Promise<boolean> {
    const { ledger } = this.#options;
    if (await ledger.isOptedOut(hostOf(new URL(url)))) return true;
    for (const spelling of spellings) if (await ledger.isOffLimits(new URL(spelling))) return true;
    return false;
  }

  /** The team decides by what the server shows now, so neither the index nor an earlier answer will do. */
  async #pinned(request: Request, teamPin: PinnedServer, known: Known): Promise<PreflightResult> {
    const { ledger, manners } = this.#options;
    const { question, caller, dueAt } = request;
    const context = { ...(await manners()), ledger, limits: this.#limits, caller, dueAt, teamPin };
    const view = await this.#pinnedViews.get(
      `${seenHashOf(teamPin.pin)} ${teamPin.droppedCredential}`,
      randomUUID(),
      context.spacingMs,
      () => liveView(context, teamPin),
    );
    const answer =
      view.state === "not_probed"
        ? notAssessed(question, "url", "barred", known)
        : endpointAnswer(question, view, known, teamPin.droppedCredential);
    return { answer: underPolicy(answer, view.standing ?? "unconfirmed"), cards: view.card.report };
  }

  async #url(request: Request, target: UrlTarget): Promise<PreflightResult> {
    const { ledger, probesLive, policy } = this.#options;
    const known = await ledger.known(target);
    const teamPin = probesLive && policy && pinnedServer(request.question.target, policy());
    if (teamPin && (known.indexed || !(await this.#hasOptedOut(target))))
      return this.#pinned(request, teamPin, known);
    const seen = (view: EndpointView, droppedQuery: boolean): PreflightResult => ({
      answer: endpointAnswer(request.question, view, known, droppedQuery),
      cards: view.card.report,
    });
    const unseen = (why: keyof typeof NOT_ASSESSED): PreflightResult => ({
      answer: notAssessed(request.question, target.kind, why, known),
      cards: null,
    });
    if (known.indexed) return seen(known.indexed.view, known.indexed.isInexact);
    if (target.kind === "git") return unseen("git");
    if (!target.looksLikeMcp && !(request.wantsCards && probesLive)) return unseen("not_mcp_like");
    if (!probesLive) return unseen("probing_off");
    if (await this.#hasOptedOut(target)) return unseen("barred");

    if (!target.looksLikeMcp) {
      const cards = await this.#sharing(this.#cards, target.url, request, (context) =>
        liveCards(context, target),
      );
      return { ...unseen("not_mcp_like"), cards };
    }
    const view = await this.#sharing(this.#views, target.url, request, (context) =>
      liveView(context, target),
    );
    return view.state === "not_probed" ? unseen("barred") : seen(view, target.droppedQuery);
  }
}
