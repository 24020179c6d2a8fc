import { erasedEntries, type SignedLog, signedLog } from "@mcp-trust/store/log";
import { page } from "../html/layout.ts";
import { type Content, count, type Here, html } from "../html/markup.ts";
import { absolute, bullets, copyable, facts, intro, quiet, section } from "../html/parts.ts";
import { single } from "../site.ts";

const LEAD = `Each event, and the first sight of each tool list and card, gets an entry in a signed log that
is only ever added to. With it you can tell whether this index has changed its story since you last looked.`;

const LIMITS = [
  "That an event is true, or that every change got one.",
  "Why an entry was erased. An opt-out and a suppressed event look the same.",
  "Anything from before the first checkpoint that you kept.",
  "That others are shown the same log. Compare checkpoints with them to learn that.",
];

function state(here: Here, log: SignedLog, erased: number): Content {
  const figures = facts({
    Origin: html`<code>${log.origin}</code>`,
    Entries: html`${count(log.size)}, in the latest <a href="${here.root}log/checkpoint">checkpoint</a>`,
    Erased: `${count(erased)}, of which only a time and a salted digest remain`,
  });
  return [
    section("state", "The log now", [figures, copyable("Verifier key", log.verifierKey)]),
    section("verify", "Check it yourself", [
      copyable("Command", html`mcp-trust verify ${absolute(here, "")} --state index.verify.json`),
      quiet("Keep the state file, and run it again from time to time. Each run is held against the last."),
    ]),
  ];
}

export const logPage = single("log/", async (site) => {
  const log = await signedLog(site.db);
  const erased = await site.remember("erased entries", () => erasedEntries(site.db));
  return page(
    site,
    "log/",
    { title: "Signed log" },
    (here) => html`<div class="reading">${intro("Signed log", LEAD)}
${log ? state(here, log, erased) : quiet("No checkpoint has been signed yet. The next crawl signs one.")}
${section("limits", "What it does not prove", bullets(LIMITS))}</div>`,
  );
});
