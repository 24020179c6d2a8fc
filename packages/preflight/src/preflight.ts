import { randomUUID } from "node:crypto";
import type { DiscoveryReport } from "@mcp-trust/card";
import { likelySpellings, pause, SECOND } from "@mcp-trust/core";
import type { EgressOptions } from "@mcp-trust/egress";
import { type LockEntry, seenHashOf } from "@mcp-trust/engine";
import { type Explained, endpointAnswer, notAssessed, packageAnswer } from "./answer/answer.ts";
import type { EndpointView } from "./answer/endpoint-view.ts";
import { type PinnedServer, pinnedServer, underPolicy } from "./answer/policy.ts";
import type { PackageReport, Question } from "./answer/shapes.ts";
import type { NOT_ASSESSED } from "./answer/words.ts";
import type { Known, Ledger } from "./ledger/ledger.ts";
import { Limited, Limits, type Quotas } from "./ledger/limits.ts";
import { type LookupContext, liveCards, liveView } from "./lookup/live.ts";
import { lookUpPackage } from "./lookup/packages.ts";
import { SharedLookups } from "./lookup/shared.ts";
import { type AskedPackage, type AskedTarget, classify, type UrlTarget } from "./question/target.ts";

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
  /** A person also gets a listed server's tools, and a card report for a URL that is not probed. */
  isPerson?: boolean;
}

export interface PreflightResult extends Explained {
  /** It quotes the server at length, so it is for people alone. */
  cards: DiscoveryReport | null;
}

/** One question on its way to an answer. */
interface Request extends Asker {
  question: Question;
  askedAt: number;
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
    const askedAt = Date.now();
    const request = { ...asker, question, askedAt, dueAt: askedAt + ANSWER_WITHIN_MS };
    const target = classify(question);
    const answered = new AbortController();
    const late = pause(ANSWER_WITHIN_MS, answered.signal).then(() => ({
      ...notAssessed(question, target.kind, "late"),
      cards: null,
    }));
    return Promise.race([this.#assess(request, target), late]).finally(() => answered.abort());
  }

  async #assess(request: Request, target: AskedTarget): Promise<PreflightResult> {
    await this.#limits.countQuestion(request.caller);
    if ("url" in target) return this.#url(request, target);
    if (target.kind === "package") return { ...(await this.#package(request, target)), cards: null };
    return {
      ...notAssessed(request.question, target.kind, target.namesSeveral ? "several" : target.kind),
      cards: null,
    };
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

  async #package(request: Request, { doesMore, ...target }: AskedPackage): Promise<Explained> {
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
    return packageAnswer(request.question, report, doesMore);
  }

  async #hasOptedOut({ host, url, addresses }: UrlTarget): Promise<boolean> {
    const { ledger } = this.#options;
    if (await ledger.isOptedOut(host)) return true;
    const asWritten = addresses.filter(({ problem }) => problem === null).map(({ normalised }) => normalised);
    for (const spelling of new Set([...asWritten, ...likelySpellings(url)]))
      if (await ledger.isOffLimits(new URL(spelling))) return true;
    return false;
  }

  /** The team decides by what the server shows now, so neither the index nor an earlier answer will do. */
  async #pinned(
    request: Request,
    target: UrlTarget,
    teamPin: PinnedServer,
    known: Known,
  ): Promise<PreflightResult> {
    const { ledger, manners } = this.#options;
    const { question, caller, dueAt } = request;
    const context = { ...(await manners()), ledger, limits: this.#limits, caller, dueAt, teamPin };
    const view = await this.#pinnedViews.get(
      `${seenHashOf(teamPin.pin)} ${teamPin.isAskedWhole}`,
      randomUUID(),
      context.spacingMs,
      () => liveView(context, teamPin),
    );
    // The probe was of the very URL that was asked about, with its query.
    const probed = { ...target, droppedQuery: teamPin.droppedCredential };
    const ownKnown = known.listed.registry.differs_by === null ? known : { listed: known.listed };
    const { answer, details } =
      view.state === "not_probed"
        ? notAssessed(question, "url", "barred", ownKnown)
        : endpointAnswer(request, probed, view, ownKnown);
    return { answer: underPolicy(answer, view.standing ?? "unconfirmed"), details, cards: view.card.report };
  }

  async #url(request: Request, target: UrlTarget): Promise<PreflightResult> {
    const { ledger, probesLive, policy } = this.#options;
    const known = await ledger.known(target);
    const teamPin = probesLive && policy && pinnedServer(target.pasted, policy());
    if (teamPin && (known.indexed || !(await this.#hasOptedOut(target))))
      return this.#pinned(request, target, teamPin, known);
    const seen = (view: EndpointView): PreflightResult => ({
      ...endpointAnswer(request, target, view, known),
      cards: view.card.report,
    });
    const unseen = (
      why: keyof typeof NOT_ASSESSED,
      cards: DiscoveryReport | null = null,
    ): PreflightResult => ({
      ...notAssessed(request.question, target.kind, why, known),
      cards,
    });
    if (known.indexed) {
      const { view, history } = known.indexed;
      return seen({
        ...view,
        tools: request.isPerson ? await ledger.toolsOf(history.endpoint_id ?? "") : undefined,
      });
    }
    if (target.kind === "git") return unseen("git");
    const { role, looksLikeMcp } = target;
    const notMcpLike = request.isPerson ? "not_mcp_like_in_form" : "not_mcp_like";
    const whyNotProbed = role === "endpoint" ? notMcpLike : role;
    const looksForCards = request.isPerson && probesLive && role !== "agent_card";
    if (!looksLikeMcp && !looksForCards) return unseen(whyNotProbed);
    if (!probesLive) return unseen("probing_off");
    if (await this.#hasOptedOut(target)) return unseen("barred");

    if (!looksLikeMcp) {
      const lookUp = (context: LookupContext): Promise<DiscoveryReport> => liveCards(context, target);
      return unseen(whyNotProbed, await this.#sharing(this.#cards, target.url, request, lookUp));
    }
    const view = await this.#sharing(this.#views, target.url, request, (context) =>
      liveView(context, target, role === "domain"),
    );
    if (view.state === "not_probed") return unseen("barred");
    // A domain's home page is not at fault for being one.
    return role === "domain" && view.state === "not_mcp"
      ? unseen("domain_without_server", view.card.report)
      : seen(view);
  }
}
