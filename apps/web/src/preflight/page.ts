import { formatDuration, plural } from "@mcp-trust/core";
import type { Answer, PreflightResult, RemoteMcp } from "@mcp-trust/preflight";
import { layout } from "../html/layout.ts";
import { type Content, html, line } from "../html/markup.ts";
import { bullets, copyable, facts, intro, quiet, section, select, tag } from "../html/parts.ts";
import { LEVEL_WORDS, type Tone, TRANSPORT_WORDS } from "../html/vocabulary.ts";
import { paths } from "../paths.ts";
import { cardResults } from "../report/server-card.ts";

export interface FormState {
  /** Where agents reach this index. */
  base: string;
  target?: string;
  action?: string;
  isMcp?: boolean;
  problem?: string;
  outcome?: PreflightResult;
}

const ROOT = "../";

// None is green, since none is a clearance. Only a team's policy gives `allow`, and the site has none.
const VERDICT_WORDS: Record<Answer["verdict"], { label: string; tone: Tone }> = {
  allow: { label: "Allowed", tone: "none" },
  no_known_issues: { label: "No known issues", tone: "none" },
  unknown: { label: "Unknown", tone: "none" },
  warn: { label: "Warning", tone: "warn" },
  require_human_approval: { label: "A human must decide", tone: "gated" },
  deny: { label: "Stop", tone: "bad" },
};

function form({ target = "", action, isMcp, problem }: FormState): Content {
  const actions: [string, string][] = [
    ["connect", "Connect or install it"],
    ["read", "Only read about it"],
  ];
  return html`${problem && html`<p class="notice" role="alert">${problem}</p>`}
<form method="post" action="./">
<div class="searchbox"><input name="target" value="${target}" required maxlength="2048" spellcheck="false"
autocapitalize="off" aria-label="URL or domain" placeholder="https://mcp.example.com/mcp"><button>Check</button></div>
<div class="choices">${select("action", "I mean to ", actions, action)}
<label><input type="checkbox" name="mcp"${isMcp && " checked"}> It is an MCP endpoint, whatever its URL looks like</label></div>
</form>`;
}

function pinWords({ status, added, changed, removed }: RemoteMcp["pin"]): string {
  const parts = [
    added.length > 0 && `added ${added.join(", ")}`,
    changed.length > 0 && `changed ${changed.join(", ")}`,
  ];
  const details = [...parts, removed > 0 && `removed ${removed}`].filter(Boolean).join("; ");
  return status.replace("_", " ") + (details && `: ${details}`);
}

/** An answer percent-encodes the server's text for a model. A person gets its printable ASCII back. */
function legible(text: string): string {
  return text.replace(/%(?!7f)[2-7][\da-f]/gi, decodeURIComponent);
}

function endpoint(remote: RemoteMcp): Content {
  const { tools, tls, server, registry, auth, endpoint_id: id, age_seconds: age } = remote;
  const seen = facts({
    URL: line(remote.url),
    Measured: age !== null && (id ? `By the index, ${formatDuration(age * 1000)} ago` : "By a live probe"),
    Report:
      id &&
      html`<a href="${ROOT}${paths.endpoint(id)}">${remote.grade ? `Grade ${remote.grade}` : "No grade"}</a>`,
    Transport: remote.transport && TRANSPORT_WORDS[remote.transport],
    TLS: tls.valid ? `${tls.protocol}, valid` : tls.problem?.replaceAll("_", " "),
    Protocol: remote.protocol,
    "Calls itself": server && legible([server.name, server.version].filter(Boolean).join(" ")),
    "Sign-in goes to": auth.authorization_servers.join(", "),
    Tools: tools.count !== null && `${plural(tools.count, "tool")}, ${tools.stability}`,
    "Need approval": tools.need_approval.join(", "),
    Pin: pinWords(remote.pin),
    Registry: registry.listed ? `Listed as ${registry.names.join(", ")}` : "Not listed",
  });
  const findings = remote.findings.map(({ id: rule, level, title, tools: names, evidence }) => {
    const about = [...(names ?? []), ...(evidence ?? []).map(({ untrusted_excerpt: words }) => words)];
    return html`${tag(LEVEL_WORDS[level])} ${title} <code>${rule}</code>
${about.length > 0 && html`<small>The server's text: ${legible(about.join(", "))}</small>`}`;
  });
  return [
    section("endpoint", "What we saw", seen),
    findings.length > 0 && section("findings", "Findings", bullets(findings)),
  ];
}

function result({ answer, cards }: PreflightResult): Content {
  const { verdict, summary, reasons, data } = answer;
  const advisories = data.package?.osv.flatMap((one) => one.advisories ?? []) ?? [];
  const rest = reasons.filter((reason) => !summary.includes(reason));
  const age =
    data.remote_mcp?.source === "index" &&
    quiet("From the index's last audit. A listed endpoint is never probed from here.");
  return [
    section(
      "answer",
      ["The answer ", tag(VERDICT_WORDS[verdict])],
      [
        html`<p role="status">${summary}</p>`,
        bullets([...rest, advisories.length > 0 && `Advisories: ${advisories.join(", ")}`]),
      ],
    ),
    data.remote_mcp && endpoint(data.remote_mcp),
    cards && section("server-card", "Server Card", [html`<p>${cards.summary}.</p>`, age, cardResults(cards)]),
    !cards &&
      data.remote_mcp?.card.status === "none" &&
      section("server-card", "Server Card", html`<p>No server card found.</p>`),
  ];
}

export function formPage(state: FormState): string {
  const lead = `Paste the URL of an MCP server, or a domain. We only read, and we keep neither the URL nor its text:
only hashes, to notice when its tools change.`;
  const forAgents = [
    copyable("MCP endpoint, with the tools check and check_install", `${state.base}/mcp`),
    copyable("REST", `curl ${state.base}/v1/preflight -d '{"target": "URL", "action": "connect"}'`),
  ];
  return layout(
    ROOT,
    { title: "May I connect this?", section: "preflight/" },
    html`<div class="reading">${intro("May I connect this?", lead)}${form(state)}
${state.outcome && result(state.outcome)}${section("agents", "For agents", forAgents)}</div>`,
  );
}
