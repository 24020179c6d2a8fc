import type { PreflightResult } from "@mcp-trust/preflight";
import { layout } from "../html/layout.ts";
import { type Content, html } from "../html/markup.ts";
import { copyable, intro, section, select } from "../html/parts.ts";
import { ROOT, resultOf } from "./result.ts";

export interface FormState {
  /** Where agents reach this index. */
  base: string;
  target?: string;
  action?: string;
  isMcp?: boolean;
  problem?: string;
  outcome?: PreflightResult;
}

/** With autocomplete on, Back would show the next question above this one's answer. */
function form({ target = "", action, isMcp, problem }: FormState): Content {
  const actions: [string, string][] = [
    ["connect", "Connect or install it"],
    ["read", "Only read about it"],
  ];
  return html`${problem && html`<p class="notice" role="alert">${problem}</p>`}
<form method="post" action="./" autocomplete="off">
<div class="searchbox"><input name="target" value="${target}" required spellcheck="false" autocapitalize="off"
aria-label="URL or domain, package, install line or config" placeholder="https://mcp.example.com/mcp"><button>Check</button></div>
<div class="choices">${select("action", "I mean to ", actions, action)}
<label><input type="checkbox" name="mcp"${isMcp && " checked"}> It is an MCP endpoint, whatever its URL looks like</label></div>
</form>`;
}

export function formPage(state: FormState): string {
  const lead = `Paste an MCP server's URL or config, a domain, a package or an install line. We only read, and keep none of it:
only hashes, to notice when its tools change.`;
  const forAgents = [
    copyable("MCP endpoint, with the tools check and check_install", `${state.base}/mcp`),
    copyable("REST", `curl ${state.base}/v1/preflight -d '{"target": "URL", "action": "connect"}'`),
  ];
  return layout(
    ROOT,
    { title: "May I connect this?", section: "preflight/" },
    html`<div class="reading">${intro("May I connect this?", lead)}${form(state)}
${state.outcome && resultOf(state.outcome)}${section("agents", "For agents", forAgents)}</div>`,
  );
}
