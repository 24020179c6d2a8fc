import { FLAG_KINDS, FLAG_MEANINGS, type Flag } from "@mcp-trust/judge";
import { type Content, html, line, type Markup, prose } from "./markup.ts";
import { quiet, section, tag } from "./parts.ts";

function match(flag: Flag, dispute: Content): Markup {
  const { tool, toolHash, pointer, before, matched, after, disguise, waived } = flag;
  const place =
    tool === null
      ? `the server's ${pointer ? "capabilities" : "instructions"}`
      : html`<code>${line(tool)} ${line(pointer)}</code>`;
  // The context is cut at a fixed length, often inside a word.
  const lead = prose(before.length > 78 ? before.replace(/^\w{0,20}[.,]?/, "…") : before);
  const tail = prose(after.length > 78 ? after.replace(/\w{0,20}$/, "…") : after);
  return html`<div class="quoted">${lead}<mark>${prose(matched)}</mark>${tail}</div>
${quiet(html`In ${place}${disguise && html`, after undoing ${line(disguise)}`} · definition <code>${toolHash}</code>${dispute && html` · ${dispute}`}`)}
${waived !== null && html`<p>${tag({ label: "Waived", tone: "none" })} It costs no points: ${line(waived, 1000)}</p>`}`;
}

export function flagSection(flags: readonly Flag[], disputeOf?: (flag: Flag) => Content): Content {
  if (flags.length === 0) return null;
  const shown = (flag: Flag): Markup => match(flag, flag.waived === null && disputeOf?.(flag));
  const cards = FLAG_KINDS.map((kind) => {
    const { title, meaning, fix } = FLAG_MEANINGS[kind];
    const matches = flags.filter((flag) => flag.kind === kind);
    if (matches.length === 0) return null;
    return html`<li><h3>${title}</h3><p>${meaning}</p>${matches.map(shown)}<p class="fix">${fix}</p></li>`;
  });
  const caution = quiet(
    "A flag is a pattern match, never a verdict. Read the marked words and judge for yourself.",
  );
  return section("flags", "Flags", html`${caution}<ul class="boxes">${cards}</ul>`);
}
