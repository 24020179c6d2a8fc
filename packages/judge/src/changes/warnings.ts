import { asObject, asString, type Json } from "@mcp-trust/core";
import { type Term, termsIn } from "@mcp-trust/drift";
import { quote } from "./phrases.ts";
import {
  actionPower,
  declaresDestructive,
  descriptionPower,
  onlyReads,
  POWER_PHRASES,
  termPower,
} from "./powers.ts";

// Each function gives the clause that says why something new deserves review, or "" when it does not.

/** `named` is what the sentence has named already. */
export function termsWarning(terms: Term[], inReadingTool: boolean, named?: Json): string {
  for (const term of terms) {
    const power = termPower(term, inReadingTool);
    if (!power) continue;
    const word = term.value ?? term.name;
    return `, which can ${POWER_PHRASES[power]}${word === named ? "" : ` through ${quote(word)}`}`;
  }
  return "";
}

/** For a tool, or a skill of an agent. */
export function actionWarning(name: string, definition: Json): string {
  const { description, annotations, inputSchema = null } = asObject(definition);
  const power = actionPower(name) ?? descriptionPower(asString(description) ?? "");
  if (power) return `, which can ${POWER_PHRASES[power]}`;
  const reads = onlyReads(name);
  const marked = !reads && declaresDestructive(annotations) ? ", which is marked destructive" : "";
  return termsWarning(termsIn(inputSchema), reads) || marked;
}
