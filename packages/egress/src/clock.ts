const TICK_MS = 50;
const STALL_MS = 150;

/**
 * A stopwatch that stands still while this process does: a blocked event loop, a stopped process
 * or a sleeping laptop must not be published as a slow server.
 */
export class FairClock {
  #lastTick = Date.now();
  #lostMs = 0;
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();

  #tick(): void {
    const now = Date.now();
    const gap = now - this.#lastTick;
    // A wall clock set back counts too, so that `now` never runs backwards.
    if (gap > STALL_MS || gap < 0) this.#lostMs += gap - TICK_MS;
    this.#lastTick = now;
  }

  now(): number {
    this.#tick();
    return this.#lastTick - this.#lostMs;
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
