import { pause } from "@mcp-trust/core";

/** Wakes a sleeping loop. A call that comes while it is awake is kept for its next sleep. */
export class Wakeup {
  #sleep: AbortController | null = null;
  #isPending = false;

  readonly wake = (): void => {
    this.#isPending = true;
    this.#sleep?.abort("woken");
  };

  async sleep(ms: number): Promise<void> {
    if (!this.#isPending) {
      this.#sleep = new AbortController();
      await pause(ms, this.#sleep.signal);
    }
    this.#sleep = null;
    this.#isPending = false;
  }
}
