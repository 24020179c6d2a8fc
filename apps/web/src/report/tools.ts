import { asArray, asObject, asString, type Json, type JsonObject } from "@mcp-trust/core";
import { type ToolCapabilities, toolLabel } from "@mcp-trust/judge";
import { capabilityTag, capabilityTags } from "../html/capabilities.ts";
import { type Content, count, html, line, prose } from "../html/markup.ts";
import { quiet, section, tag } from "../html/parts.ts";
import type { ReportView } from "./view.ts";

const TOOLS_SHOWN = 2000;
/** Past these, a tool is only named. */
const TOOLS_DESCRIBED = 200;
const PARAMETERS_SHOWN = 40;

function parameters({ properties, required }: JsonObject): Content {
  const all = Object.keys(asObject(properties));
  const names = all
    .slice(0, PARAMETERS_SHOWN)
    .map((name) => html`<code>${line(name, 60)}${!asArray(required).includes(name) && "?"}</code> `);
  return quiet(
    all.length === 0 ? "No parameters" : ["Parameters: ", names, all.length > names.length && "…"],
  );
}

function grounds({ capability, source, word }: ToolCapabilities["evidence"][number]): Content {
  return quiet(
    html`${capabilityTag(capability)} Read from its ${source}${word && html` <code>${line(word, 60)}</code>`}.`,
  );
}

function toolEntry(
  definition: Json,
  at: number,
  flagged: Set<string | null>,
  able?: ToolCapabilities,
): Content {
  const { name, description, inputSchema, annotations } = asObject(definition);
  const { readOnlyHint } = asObject(annotations);
  const { capabilities = [], evidence = [], declaredDestructive } = able ?? {};
  const heading = html`<code>${line(asString(name) || "(no name)", 120)}</code>
${flagged.has(asString(name) ?? "") && tag({ label: "Flagged", tone: "bad" })}
${readOnlyHint === true && tag({ label: "Says read-only", tone: "none" })}
${capabilityTags(capabilities)}
${declaredDestructive && tag({ label: "Declared destructive", tone: "warn" })}`;
  if (at >= TOOLS_DESCRIBED) return html`<p>${heading}</p>`;
  const text = asString(description) ?? "";
  return html`<details><summary>${heading}<small>${line(text.replace(/\s+/g, " "), 140)}</small></summary>
${text && html`<div class="quoted">${prose(text)}</div>`}${parameters(asObject(inputSchema))}${evidence.map(grounds)}</details>`;
}

export function tools({ report, measured }: ReportView): Content {
  const list = measured?.lastTools ?? measured?.observation.list?.tools;
  if (!list) return null;
  const instructions = measured?.observation.handshake?.instructions;
  const flagged = new Set(report.flagMatches.filter(({ waived }) => waived === null).map(({ tool }) => tool));
  const byName = new Map(report.toolCapabilities?.map((one) => [one.tool, one]));
  const ableOf = (tool: Json) => byName.get(toolLabel(asString(asObject(tool).name) ?? ""));
  const source = measured?.lastTools
    ? "From the last list that we could read whole."
    : "In the server's own words.";
  return section(
    "tools",
    `Tools (${count(list.length)})`,
    html`${quiet([source, report.toolsHash && html` Hash <code>${report.toolsHash}</code>.`])}
<div class="tools">${
      instructions &&
      html`<details><summary>The server's instructions</summary><div class="quoted">${prose(instructions, 20_000)}</div></details>`
    }
${list.slice(0, TOOLS_SHOWN).map((tool, at) => toolEntry(tool, at, flagged, ableOf(tool)))}</div>
${list.length > TOOLS_DESCRIBED && quiet("The JSON report has every definition in full.")}`,
  );
}
