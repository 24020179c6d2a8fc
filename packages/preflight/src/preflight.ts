import type { DiscoveryReport } from "@mcp-trust/card";
import { hostOf, pause, SECOND } from "@mcp-trust/core";
import type { EgressOptions } from "@mcp-trust/egress";
import { endpointAnswer, notAssessed, packageAnswer } from "./answer.ts";
import type { Ledger } from "./ledger.ts";
import { Limited, Limits, type Quotas } from "./limits.ts";
import { type Errand, liveCards, liveSight } from "./live.ts";
import { lookUpPackage } from "./packages.ts";
import type { Answer, PackageReport, Question } from "./shapes.ts";
import { Shared } from "./shared.ts";
import type { Sight } from "./sight.ts";
import { classify, type PackageTarget, type Target, type UrlTarget } from "./target.ts";

export interface PreflightOptions {
  ledger: Ledger;
  quotas: Quotas;
  /** A base URL. Null leaves packages unchecked. */
  osv: string | null;
  probesLive: boolean;
  /** Asked for each live look-up, since a web process takes its pace and contact from the index. */
  manners(): Promise<{ egress: EgressOptions; spacingMs: number }>;
}

export interface Asker {
  /** Whom the limits count. */
  caller: string;
  /** A person also gets a card report for a URL that is not probed. */
  wantsCards?: boolean;
}

export interface Outcome {
  answer: Answer;
  /** It quotes the server at length, so it is for people alone. */
  cards: DiscoveryReport | null;
}

/** Of the 8.5 s that are promised, the rest is for sending the answer. */
export const ANSWER_WITHIN_MS = 8 * SECOND;

/** "May I connect this?" The one function behind MCP, REST and the form. */
export class Preflight {
  readonly #options: PreflightOptions;
  readonly #limits: Limits;
  readonly #sights = new Shared<Sight>();
  readonly #cards = new Shared<DiscoveryReport>();
  readonly #packages = new Shared<PackageReport>();

  constructor(options: PreflightOptions) {
    this.#options = options;
    this.#limits = new Limits(options.ledger, options.quotas);
  }

  /** It rejects with `Limited`, or when the ledger cannot be read. */
  async ask(question: Question, asker: Asker): Promise<Outcome> {
    const dueAt = Date.now() + ANSWER_WITHIN_MS;
    const target = classify(question);
    const answered = new AbortController();
    const late = pause(ANSWER_WITHIN_MS, answered.signal).then(() => ({
      answer: notAssessed(question, target.kind, "late"),
      cards: null,
    }));
    return Promise.race([this.#assess(question, target, asker, dueAt), late]).finally(() => answered.abort());
  }

  async #assess(question: Question, target: Target, asker: Asker, dueAt: number): Promise<Outcome> {
    await this.#limits.countQuestion(asker.caller);
    if (target.kind === "package")
      return { answer: await this.#package(question, target, asker, dueAt), cards: null };
    if ("url" in target) return this.#url(question, target, asker, dueAt);
    return { answer: notAssessed(question, target.kind, target.kind), cards: null };
  }

  async #sharing<Value>(
    shared: Shared<Value>,
    [target, question]: [string, Question],
    { caller, dueAt }: Pick<Errand, "caller" | "dueAt">,
    lookUp: (errand: Errand) => Promise<Value>,
  ): Promise<Value> {
    const { ledger, manners } = this.#options;
    const errand = { ...(await manners()), ledger, limits: this.#limits, caller, dueAt };
    let isOwn = false;
    const get = (): Promise<Value> =>
      shared.get(target, JSON.stringify([question.action, question.ecosystem]), errand.spacingMs, () => {
        isOwn = true;
        return lookUp(errand);
      });
    // Another caller's spent quota is no reason to refuse this one.
    return get().catch((error: unknown) =>
      error instanceof Limited && error.scope === "caller" && !isOwn ? get() : Promise.reject(error),
    );
  }

  async #package(
    question: Question,
    target: PackageTarget,
    { caller }: Asker,
    dueAt: number,
  ): Promise<Answer> {
    const base = target.ecosystems.length > 0 ? this.#options.osv : null;
    const key = JSON.stringify(target);
    const report = await this.#sharing(
      this.#packages,
      [key, question],
      { caller, dueAt },
      async ({ egress }) => {
        if (base !== null) await this.#limits.countLookUp(caller);
        return lookUpPackage(target, base, egress, dueAt);
      },
    );
    return packageAnswer(question, report);
  }

  async #hasOptedOut({ url, spellings }: UrlTarget): Promise<boolean> {
    const { ledger } = this.#options;
    if (await ledger.isOptedOut(hostOf(new URL(url)))) return true;
    for (const spelling of spellings) if (await ledger.isOffLimits(new URL(spelling))) return true;
    return false;
  }

  async #url(
    question: Question,
    target: UrlTarget,
    { caller, wantsCards }: Asker,
    dueAt: number,
  ): Promise<Outcome> {
    const { ledger, probesLive } = this.#options;
    const known = await ledger.known(target);
    const outcomeOf = (sight: Sight, droppedQuery: boolean): Outcome => ({
      answer: endpointAnswer(question, sight, known, droppedQuery),
      cards: sight.card.report,
    });
    const without = (
      why: Parameters<typeof notAssessed>[2],
      cards: DiscoveryReport | null = null,
    ): Outcome => ({
      answer: notAssessed(question, target.kind, why, known),
      cards,
    });
    if (known.indexed) return outcomeOf(known.indexed.sight, known.indexed.isInexact);
    if (target.kind === "git") return without("git");
    if (!target.looksLikeMcp && !(wantsCards && probesLive)) return without("not_mcp_like");
    if (!probesLive) return without("probing_off");
    if (await this.#hasOptedOut(target)) return without("barred");

    const about: [string, Question] = [target.url, question];
    if (!target.looksLikeMcp) {
      const cards = this.#sharing(this.#cards, about, { caller, dueAt }, (errand) =>
        liveCards(errand, target),
      );
      return without("not_mcp_like", await cards);
    }
    const sight = await this.#sharing(this.#sights, about, { caller, dueAt }, (errand) =>
      liveSight(errand, target),
    );
    return sight.state === "not_probed" ? without("barred") : outcomeOf(sight, target.droppedQuery);
  }
}
