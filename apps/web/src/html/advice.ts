import { asksForChange } from "@mcp-trust/core";
import { type Content, html, sentence } from "./markup.ts";

/** Nothing for advice that asks for no change. */
export function fixLine(fix: string | undefined): Content {
  return asksForChange(fix) && html`<p class="fix">${sentence(fix)}</p>`;
}
