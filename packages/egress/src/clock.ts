const TICK_MS = 50;
const STALL_MS = 150;
/** A longer stall may be the whole machine's, which holds up the network too. */
const LONGEST_HARMLESS_MS = 1000;

/**
 * A stopwatch that stands still while this process does: a blocked event loop, a stopped process
 * or a sleeping laptop must not be published as a slow server. Nor must it hide one, so a stall
 * is not taken off when the server was still busy after it.
 */
export class FairClock {
  #lastTick = Date.now();
  #lostMs = 0;
  #harmlessMs = 0;
  /** Stalls in the present wait for the server, not yet known to be harmless. Null outside a wait. */
  #doubtfulMs: number | null = null;
  readonly #timer = setInterval(() => this.#onTimer(), TICK_MS).unref();

  /** Whether we have just stood still. */
  #tick(): boolean {
    const now = Date.now();
    const gap = now - this.#lastTick;
    this.#lastTick = now;
    // A wall clock set back counts too, so that `now` never runs backwards.
    if (gap >= 0 && gap <= STALL_MS) return false;
    this.#lostMs += gap - TICK_MS;
    if (this.#doubtfulMs !== null && gap > 0 && gap <= LONGEST_HARMLESS_MS) this.#doubtfulMs += gap - TICK_MS;
    return true;
  }

  #onTimer(): void {
    if (this.#tick() || !this.#doubtfulMs) return;
    // The sockets have been read since the stall, and the answer was not there.
    this.#harmlessMs += this.#doubtfulMs;
    this.#doubtfulMs = 0;
  }

  /** A request has left, and until the next `now` the server needs nothing from us. */
  awaitServer(): void {
    this.#tick();
    this.#doubtfulMs = 0;
  }

  now(): number {
    this.#tick();
    this.#doubtfulMs = null;
    return this.#lastTick - this.#lostMs + this.#harmlessMs;
  }

  /** How long we have stood still since the clock was started. */
  lostMs(): number {
    this.#tick();
    return this.#lostMs;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
