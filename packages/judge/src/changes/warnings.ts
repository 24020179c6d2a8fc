import type { Json } from "@mcp-trust/core";
import type { Term } from "@mcp-trust/drift";
import { CAPABILITY_PHRASES } from "../capabilities/capability.ts";
import { type CapabilityEvidence, capabilitiesOf, firstOfEach, termEvidence } from "../capabilities/tool.ts";
import type { Change } from "./change.ts";
import { quote } from "./phrases.ts";

// Something new that has a capability deserves review. These say so in its change, and why.

/** `named` is what the sentence has named already. */
function warned(change: Change, found: CapabilityEvidence[], named?: Json): Change {
  const evidence = firstOfEach(found);
  if (evidence.length === 0) return change;
  const isOwn = ({ word }: CapabilityEvidence): boolean => word === null || word === named;
  const own = evidence.filter(isOwn).map(({ capability }) => CAPABILITY_PHRASES[capability]);
  const others = evidence
    .filter((one) => !isOwn(one))
    .map(
      ({ capability, source, word }) =>
        `; the ${source} ${quote(word)} can ${CAPABILITY_PHRASES[capability]}`,
    );
  return {
    ...change,
    severity: "review",
    sentence: [change.sentence, own.length > 0 ? `, which can ${own.join(" and ")}` : "", ...others].join(""),
    capabilities: evidence.map(({ capability }) => capability),
  };
}

/** For new parameters and allowed values. */
export function withTermWarning(change: Change, terms: Term[], inReadingTool: boolean, named?: Json): Change {
  return warned(change, termEvidence(terms, inReadingTool), named);
}

/** For a new tool, or a new skill of an agent, which has two names. */
export function withToolWarning(change: Change, definition: Json, ...names: string[]): Change {
  const read = names.map((name) => capabilitiesOf(definition, name));
  const evidence = read.flatMap((one) => one.evidence);
  if (evidence.length > 0 || !read.some((one) => one.declaredDestructive)) return warned(change, evidence);
  return { ...change, severity: "review", sentence: `${change.sentence}, which is declared destructive` };
}
