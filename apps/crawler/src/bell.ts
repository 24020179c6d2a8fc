import { pause } from "@mcp-trust/core";

/** Wakes a sleeping loop. A ring that comes while it is awake is kept for its next sleep. */
export class Bell {
  #sleep: AbortController | null = null;
  #hasRung = false;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#sleep?.abort("rung");
  };

  async sleep(ms: number): Promise<void> {
    if (!this.#hasRung) {
      this.#sleep = new AbortController();
      await pause(ms, this.#sleep.signal);
    }
    this.#sleep = null;
    this.#hasRung = false;
  }
}
