import { HOUR, MINUTE, pause, SECOND } from "@mcp-trust/core";
import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import { sha256 } from "@mcp-trust/drift";
import type { CounterReader, CounterTransaction, Counts, Ledger } from "./ledger.ts";

export interface Quotas {
  /** Live look-ups a minute. A caller may ask ten times as many questions. */
  perCaller: number;
  /** Live probes an hour. */
  perHost: number;
  /** Live look-ups a minute. */
  overall: number;
}

export const AT_ONCE = 4;
const QUESTIONS_PER_LOOK_UP = 10;

const SCOPES = {
  caller: "you have asked too often",
  host: "that host was asked a moment ago, too often, or wants us to wait",
  overall: "we are busy",
};
type Scope = keyof typeof SCOPES;

/** The answer is 429. */
export class Limited extends Error {
  readonly scope: Scope;
  readonly retryAfterSeconds: number;

  constructor(scope: Scope, waitMs: number) {
    const seconds = Math.max(1, Math.ceil(waitMs / SECOND));
    super(`Not assessed, since ${SCOPES[scope]}. This is no clearance. Try again in ${seconds} s.`);
    this.scope = scope;
    this.retryAfterSeconds = seconds;
  }
}

interface Gate {
  scope: Scope;
  key: string;
  most: number;
  windowMs: number;
}

/** The right to probe one host, alone and after its spacing. */
export interface Turn {
  /** `pauseMs` is how long the host asked to be left alone. */
  end(pauseMs: number): Promise<void>;
}

interface Wait {
  scope: Scope;
  waitMs: number;
}

/** What a caller may take now: the counts as they would then be, and the keys of a free slot and place. */
interface Opening {
  next: Counts;
  slot: string;
  place: string;
}

/** Longer than any probe, so that it ends by itself only when its process has died. */
const LEASE_MS = 12 * SECOND;
const POLL_MS = 150;
const MAX_WAITING = 32;
const SLOTS = Array.from({ length: AT_ONCE }, (_, slot) => `slot:${slot}`);

const keyOf = (what: string, name: string): string => `${what}:${sha256(name).slice(0, 24)}`;

/** One more at each gate, or a refusal if any is full. */
function passed(gates: Gate[], counts: Counts): Counts | Limited {
  const next: Counts = new Map();
  for (const { scope, key, most, windowMs } of gates) {
    const { count, leftMs } = counts.get(key) ?? { count: 0, leftMs: windowMs };
    if (count >= most) return new Limited(scope, leftMs);
    next.set(key, { count: count + 1, leftMs });
  }
  return next;
}

/** The limits on anonymous callers. They live in the ledger, so they hold across processes. */
export class Limits {
  readonly #ledger: Ledger;
  readonly #quotas: Quotas;
  #waiting = 0;

  constructor(ledger: Ledger, quotas: Quotas) {
    this.#ledger = ledger;
    this.#quotas = quotas;
  }

  async countQuestion(caller: string): Promise<void> {
    const { count, leftMs } = await this.#ledger.addOne(keyOf("questions", caller), MINUTE);
    if (count > QUESTIONS_PER_LOOK_UP * this.#quotas.perCaller) throw new Limited("caller", leftMs);
  }

  #lookUpGates(caller: string): Gate[] {
    return [
      { scope: "caller", key: keyOf("look-ups", caller), most: this.#quotas.perCaller, windowMs: MINUTE },
      { scope: "overall", key: "look-ups", most: this.#quotas.overall, windowMs: MINUTE },
    ];
  }

  async countLookUp(caller: string): Promise<void> {
    const gates = this.#lookUpGates(caller);
    const pass = async (counters: CounterReader): Promise<Counts | Limited> =>
      passed(gates, await counters.read(gates.map(({ key }) => key)));
    const seen = await this.#ledger.readCounters(pass);
    if (seen instanceof Limited) throw seen;
    const outcome = await this.#ledger.withCounters(async (counters) => {
      const next = await pass(counters);
      return next instanceof Limited ? next : counters.write(next);
    });
    if (outcome) throw outcome;
  }

  /** Waits for the host, its operator and a free slot, but not past `giveUpAt`. */
  async takeTurn(caller: string, host: string, spacingMs: number, giveUpAt: number): Promise<Turn> {
    if (this.#waiting >= MAX_WAITING) throw new Limited("overall", SECOND);
    this.#waiting++;
    try {
      for (;;) {
        const tried = await this.#tryTurn(caller, host, spacingMs);
        if ("end" in tried) return tried;
        if (tried instanceof Limited) throw tried;
        if (Date.now() + tried.waitMs > giveUpAt) throw new Limited(tried.scope, tried.waitMs);
        await pause(tried.waitMs);
      }
    } finally {
      this.#waiting--;
    }
  }

  /** Probes need the write lock too, so it is taken only once there is an opening, which is then checked again. */
  async #tryTurn(caller: string, host: string, spacingMs: number): Promise<Turn | Limited | Wait> {
    const find = (counters: CounterReader) => this.#findOpening(counters, caller, host, spacingMs);
    const seen = await this.#ledger.readCounters(find);
    if (!("slot" in seen)) return seen;
    return this.#ledger.withCounters(async (counters) => {
      const found = await find(counters);
      return "slot" in found ? this.#take(counters, found, host, spacingMs) : found;
    });
  }

  async #findOpening(
    counters: CounterReader,
    caller: string,
    host: string,
    spacingMs: number,
  ): Promise<Opening | Limited | Wait> {
    const [spaced, busy] = [keyOf("spaced", host), keyOf("busy", host)];
    const gates: Gate[] = [
      ...this.#lookUpGates(caller),
      { scope: "host", key: keyOf("probes", host), most: this.#quotas.perHost, windowMs: HOUR },
    ];
    const { places, crawlerProbes, pauseMs: pausedMs } = await counters.operatorLoad(host);
    const counts = await counters.read([...gates.map(({ key }) => key), spaced, busy, ...SLOTS, ...places]);
    const next = passed(gates, counts);
    if (next instanceof Limited) return next;
    // While one of our probes holds the crawler off, its lease says nothing of when the host is free.
    const heldMs = counts.has(busy) ? POLL_MS : await counters.crawlerWaitMs(host, spacingMs);
    const waitMs = Math.max(heldMs, pausedMs, counts.get(spaced)?.leftMs ?? 0);
    if (waitMs > 0) return { scope: "host", waitMs };
    const place = places.find((key) => !counts.has(key));
    const probes = crawlerProbes + places.filter((key) => counts.has(key)).length;
    if (!place || probes >= PROBES_PER_OPERATOR) return { scope: "host", waitMs: POLL_MS };
    const slot = SLOTS.find((key) => !counts.has(key));
    return slot ? { next, slot, place } : { scope: "overall", waitMs: POLL_MS };
  }

  async #take(
    counters: CounterTransaction,
    { next, slot, place }: Opening,
    host: string,
    spacingMs: number,
  ): Promise<Turn> {
    const [spaced, busy] = [keyOf("spaced", host), keyOf("busy", host)];
    const lasting = (leftMs: number) => ({ count: 1, leftMs });
    for (const key of [busy, slot, place]) next.set(key, lasting(LEASE_MS));
    await counters.write(next.set(spaced, lasting(spacingMs)));
    await counters.holdCrawler(host, LEASE_MS, true);
    const takenAt = Date.now();
    const end = (pauseMs: number): Promise<void> =>
      this.#ledger.withCounters(async (later) => {
        // After the lease, the slot and the host may be another's.
        if (Date.now() - takenAt >= LEASE_MS) return;
        const restMs = Math.max(pauseMs, takenAt + spacingMs - Date.now());
        await later.write(
          new Map([
            [busy, lasting(0)],
            [slot, lasting(0)],
            [place, lasting(0)],
            [spaced, lasting(restMs)],
          ]),
        );
        await later.holdCrawler(host, pauseMs, false);
      });
    return { end };
  }
}
