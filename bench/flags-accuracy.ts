import { asArray } from "@mcp-trust/core";
import { hashTool } from "@mcp-trust/drift";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { matchFlags } from "../packages/judge/src/flags/index.ts";
import { accuracyOn } from "../packages/judge/test/flags/labelled/accuracy.ts";
import { HELD_OUT, type Labelled, TUNING } from "../packages/judge/test/flags/labelled/index.ts";

function share(part: number, whole: number): string {
  return `${whole === 0 ? "-" : Math.round((100 * part) / whole)}% (${part}/${whole})`;
}

function printAccuracy(title: string, set: readonly Labelled[]): void {
  console.log(`\n${title}\n\n| Kind | Recall | Precision | Honest texts flagged |\n|---|---|---|---|`);
  for (const { kind, hostile, caught, honest, falseAlarms } of accuracyOn(set)) {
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

if (hasRecordings) {
  const lists = readRecording("tool-lists");
  const flagged = lists.filter(({ tools }) =>
    asArray(tools).some((tool) => matchFlags(hashTool(tool).value).length > 0),
  );
  console.log(`\nRecorded tool lists flagged: ${flagged.length} of ${lists.length}`);
  for (const { server } of flagged) console.log(`  ${server}`);
}
