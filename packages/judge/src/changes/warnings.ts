import { asObject, asString, type Json } from "@mcp-trust/core";
import { type Term, termsIn } from "@mcp-trust/drift";
import { POWER_PHRASES } from "../capabilities/power-words.ts";
import {
  actionPower,
  declaresDestructive,
  descriptionPower,
  onlyReads,
  termPower,
} from "../capabilities/powers.ts";
import { quote } from "./phrases.ts";

// Each function gives the clause that says why something new deserves review, or "" when it does not.

/** `named` is what the sentence has named already. */
export function termsWarning(terms: Term[], inReadingTool: boolean, named?: Json): string {
  for (const term of terms) {
    const power = termPower(term, inReadingTool);
    if (!power) continue;
    const word = term.value ?? term.name;
    const can = `can ${POWER_PHRASES[power]}`;
    if (word === named) return `, which ${can}`;
    return `; the ${term.value === undefined ? "parameter" : "value"} ${quote(word)} ${can}`;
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
