import { MAX_NESTING } from "@mcp-trust/core";
import { EgressError } from "@mcp-trust/egress";

const STRUCTURE = /["{}[\]]/g;
const STRING_BREAK = /["\\]/g;
const NOT_SPACE = /\S/g;

function find(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : -1;
}

/**
 * Finds where each JSON object or array in a stream ends, without waiting for the stream to: some
 * servers never close it. Each character is looked at once, and deep nesting is refused unparsed.
 */
export class JsonSplitter {
  /** The text began with something other than an object or array. */
  isJunk = false;
  #held = "";
  #depth = 0;
  #inString = false;
  #skipNext = false;

  /** Calls back with the text of each value that this piece completes. */
  feed(text: string, onValue: (text: string) => void): void {
    if (text === "") return;
    let start = 0;
    let at = this.#skipNext ? 1 : 0;
    while (!this.isJunk && at < text.length) {
      const pattern = this.#inString ? STRING_BREAK : this.#depth === 0 ? NOT_SPACE : STRUCTURE;
      const found = find(pattern, text, at);
      if (found === -1) break;
      const char = text[found];
      at = found + (this.#inString && char === "\\" ? 2 : 1);
      if (this.#inString) this.#inString = char !== '"';
      else if (char === "{" || char === "[") start = this.#enter() ? found : start;
      else if (this.#depth === 0) this.isJunk = true;
      else if (char === '"') this.#inString = true;
      else if (--this.#depth === 0) {
        onValue(this.#held + text.slice(start, at));
        this.#held = "";
      }
    }
    this.#skipNext = at > text.length;
    if (this.#depth > 0) this.#held += text.slice(start);
  }

  /** True when this bracket opens a new value. */
  #enter(): boolean {
    if (++this.#depth > MAX_NESTING) throw new EgressError("cap", `JSON nested over ${MAX_NESTING} deep`);
    return this.#depth === 1;
  }
}
