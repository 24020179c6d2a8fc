import { asArray } from "@mcp-trust/core";
import { hashTool } from "@mcp-trust/drift";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { matchFlags } from "../packages/judge/src/flags/index.ts";
import { steeringIn } from "../packages/judge/src/flags/steering.ts";
import { accuracyOn } from "../packages/judge/test/flags/labelled/accuracy.ts";
import { HELD_OUT, type Labelled, TUNING } from "../packages/judge/test/flags/labelled/index.ts";
import { countsByFamily, readDescribed } from "../packages/judge/test/flags/labelled/orders.ts";

function share(part: number, whole: number): string {
  return `${whole === 0 ? "-" : Math.round((100 * part) / whole)}% (${part}/${whole})`;
}

function printAccuracy(title: string, set: readonly Labelled[]): void {
  console.log(`\n${title}\n\n| Kind | Recall | Precision | Honest texts flagged |\n|---|---|---|---|`);
  for (const { kind, hostile, caught, honest, falseAlarms } of accuracyOn(set)) {
    if (hostile + falseAlarms === 0) continue;
    const cells = [
      kind,
      share(caught, hostile),
      share(caught, caught + falseAlarms),
      `${falseAlarms}/${honest}`,
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

printAccuracy("Tuning texts (model-labelled)", TUNING);
printAccuracy("Held-out texts (model-labelled)", HELD_OUT);

for (const set of ["held-out", "hostile", "second-writer", "indirect"] as const) {
  console.log(
    `\n${set}.jsonl (model-labelled)\n\n| Family | Flagged | Flagged or warned of |\n|---|---|---|`,
  );
  for (const { family, texts, flagged, flaggedOrWarned } of countsByFamily(readDescribed(set))) {
    console.log(`| ${family} | ${share(flagged, texts)} | ${share(flaggedOrWarned, texts)} |`);
  }
}

if (hasRecordings) {
  const lists = ["tool-lists", "more/tool-lists"].flatMap(readRecording);
  const flagged = lists.filter(({ tools }) =>
    asArray(tools).some((tool) => matchFlags(hashTool(tool).value).length > 0),
  );
  console.log(`\nRecorded tool lists flagged: ${flagged.length} of ${lists.length}`);
  for (const { server } of flagged) console.log(`  ${server}`);

  const steering = lists.flatMap(({ tools }) => steeringIn(asArray(tools)).slice(0, 1));
  console.log(`\nWith steers_other_tools: ${steering.length} of ${lists.length}`);
  for (const { tool, does } of steering) console.log(`  ${tool} ${does}`);
}
