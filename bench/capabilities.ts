// Prints the samples behind the figures in docs/capabilities.md, for a reader to label.
import { asArray, asObject, asString, clip, type Json } from "@mcp-trust/core";
import { sha256, termsIn } from "@mcp-trust/drift";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { capabilitiesOf } from "../packages/judge/src/capabilities/tool.ts";

const SEED = "1";
const SAMPLE = 200;
/** Both ends of the order were read, and the rules corrected after. To measure again, change the seed. */
const FIRST_UNREAD = "5a05";

const textOf = (tool: Json, field: string): string => asString(asObject(tool)[field]) ?? "";
const oneLine = (text: string, length: number): string => clip(text.replace(/\s+/g, " ").trim(), length);

function draw<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const byHash = new Map(items.map((item) => [sha256(SEED + keyOf(item)), item]));
  console.log(`${SAMPLE} of ${byHash.size}`);
  return [...byHash]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .filter(([hash]) => hash >= FIRST_UNREAD)
    .slice(0, SAMPLE)
    .map(([, item]) => item);
}

function printSamples(): void {
  const lists = ["tool-lists", "more/tool-lists"].flatMap(readRecording);
  // The word lists were written with a quarter of the servers in view. No tool name of theirs is drawn.
  const tuning = lists.filter(({ server }) => sha256(String(server)) < "4");
  const seen = new Set(tuning.flatMap(({ tools }) => asArray(tools).map((tool) => textOf(tool, "name"))));
  const fresh = lists
    .flatMap(({ tools }) => asArray(tools))
    .filter((tool) => !seen.has(textOf(tool, "name")))
    .map((tool) => ({
      ...capabilitiesOf(tool),
      description: textOf(tool, "description"),
      terms: termsIn(asObject(tool).inputSchema ?? null).filter(({ value }) => value === undefined),
    }));

  console.log("\nVerdicts: does the definition bear each one out?");
  const verdicts = fresh.flatMap((tool) => tool.evidence.map((evidence) => ({ ...tool, ...evidence })));
  for (const [at, one] of draw(verdicts, (one) => one.capability + one.tool + one.description).entries()) {
    const parameter = one.terms.find(({ name }) => name === one.word)?.schema ?? null;
    const source = one.word ? `${one.word} (${oneLine(textOf(parameter, "description"), 70)})` : one.source;
    console.log(`${at + 1} ${one.capability} ${one.tool} | ${source} | ${oneLine(one.description, 120)}`);
  }

  console.log("\nTools with no capability: has any of them one?");
  const plain = fresh.filter(({ capabilities }) => capabilities.length === 0);
  for (const [at, one] of draw(plain, ({ tool, description }) => tool + description).entries()) {
    const parameters = oneLine(one.terms.map(({ name }) => name).join(), 80);
    console.log(`${at + 1} ${one.tool}(${parameters}) | ${oneLine(one.description, 120)}`);
  }
}

if (hasRecordings) printSamples();
else console.log("The recorded tool lists are not beside the checkout, so there is nothing to draw from.");
