import { MINUTE } from "@mcp-trust/core";

interface Entry<Value> {
  value: Promise<Value>;
  startedAt: number;
  isOver: boolean;
}

/** Lets requests share one look-up. A failed one is forgotten at once, and any after a minute. */
export class Shared<Value> {
  readonly #entries = new Map<string, Entry<Value>>();

  /**
   * An identical `question` shares for the whole minute. Another one about the same `target` shares a
   * look-up that is running or younger than `spacingMs`, when no new one could start anyway.
   */
  get(target: string, question: string, spacingMs: number, lookUp: () => Promise<Value>): Promise<Value> {
    const key = `${target} ${question}`;
    const latest = this.#entries.get(target);
    const isFresh = latest && (!latest.isOver || Date.now() - latest.startedAt < spacingMs);
    const own = this.#entries.get(key);
    // What another question has learnt since must not be hidden behind an older answer.
    if (own) return (latest?.isOver ? latest : own).value;
    const entry = isFresh ? latest : { value: lookUp(), startedAt: Date.now(), isOver: false };
    for (const name of isFresh ? [key] : [key, target]) this.#keep(name, entry);
    return entry.value;
  }

  #keep(name: string, entry: Entry<Value>): void {
    const forget = (): void => void (this.#entries.get(name) === entry && this.#entries.delete(name));
    this.#entries.set(name, entry);
    entry.value.then(() => {
      entry.isOver = true;
      setTimeout(forget, entry.startedAt + MINUTE - Date.now()).unref();
    }, forget);
  }
}
