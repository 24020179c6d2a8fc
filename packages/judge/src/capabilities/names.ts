import { type Capability, inOrder } from "./capability.ts";
import { ABOUT, ACTS, type Act, EDITING, READING, SHELLS, setOf, wordsOf } from "./vocabulary.ts";

// What the verbs of a name, or of the sentence that opens a description, say is done.

const NEAR = 4;

function actOf(verb: string, following: string[], leads: boolean, context: string): Act | undefined {
  const near = following.slice(0, NEAR);
  const has = (words: Set<string>): boolean => near.some((word) => words.has(word));
  return ACTS.find(
    ({ verbs, objects, about, unless, mustLead }) =>
      verbs.has(verb) &&
      (leads || !mustLead) &&
      (!objects || has(objects)) &&
      !(unless && has(unless)) &&
      (!about || about.test(context)),
  );
}

const LEAD_IN =
  /^\W*(?:(?:use )?(?:this|an?|the) )?(?:(?:tool|function|endpoint) )?(?:(?:allows|lets|enables) (?:you|users?) )?(?:is used |can |will )?(?:to |that )?(?:\w{4,}ly )?/i;

/** The first sentence from its verb on. The rest of a description often tells what other tools do. */
function openingOf(description: string): string {
  const [sentence = ""] = description
    .slice(0, 300)
    .trimStart()
    .split(/[.:;!](?:\s|$)|\n/);
  return sentence.replace(LEAD_IN, "");
}

const stemOf = (verb: string): string => verb.replace(/(?<=sh|ch)es$|(?<!s)s$/, "");

const openingVerb = (description: string): string => stemOf(wordsOf(openingOf(description))[0] ?? "");
const PREPARING = setOf("prepare build generate");

function clauseCapability(words: string[], description: string): Capability | null {
  const [first = "", last = ""] = [words[0], words.at(-1)];
  // In `mailing_list_delete` the verb comes last, and `list` is a noun.
  if (last === "delete" && !READING.has(first) && !EDITING.has(first)) return "deletes";
  const context = `${words.join(" ")} ${description.slice(0, 300)}`;
  for (const [at, word] of words.entries()) {
    if (READING.has(word) || EDITING.has(word)) return null;
    const act = actOf(word, words.slice(at + 1), at === 0, context);
    if (!act) continue;
    const verb = openingVerb(description);
    if (PREPARING.has(verb) && act.capability === "pays") return null;
    const isNoun = !act.isPlain && (ABOUT.has(last) || READING.has(last) || READING.has(verb));
    return isNoun ? null : act.capability;
  }
  // With nothing to say otherwise, what is transferred is taken to be money.
  if (context.trim() === "transfer") return "pays";
  return SHELLS.has(last) && (words.length === 1 || description === "") ? "runs_code" : null;
}

/** For a name such as `delete_repo` or `run_script_and_send_mail`. The description settles a doubtful verb. */
export function nameCapabilities(name: string, description = ""): Capability[] {
  const clauses = wordsOf(name)
    .join(" ")
    .split(/(?<!drag) (?:and|or|then) /);
  return inOrder(clauses.map((clause) => clauseCapability(clause.split(" "), description)));
}

/** For the verbs that a description opens with, as in "Create, update or delete a page". */
export function descriptionCapabilities(description: string, inReadingTool: boolean): Capability[] {
  const opening = openingOf(description);
  const [verbs = ""] = /^(?:\w+(?:,? (?:and|or) |, |\/| \())*\w+/.exec(opening) ?? [];
  // What follows a preposition is not the verb's object: "Run a check on the code".
  const [object = ""] = opening.slice(verbs.length).split(/\b(?:on|in|for|of|to|with|using|and|by)\b/);
  // "Execute set_speed command" only repeats the tool's name.
  if (/^ \w+_\w+ command/.test(object)) return [];
  const following = wordsOf(object.toLowerCase()).filter((word) => !["a", "an", "the"].includes(word));
  // "Execute a search" and "Send a request" are how many harmless tools begin.
  const isLookup = following.some((word) => READING.has(word) || word === "request");
  return inOrder(
    wordsOf(verbs).map((verb) => {
      const act = actOf(stemOf(verb), following, true, opening);
      if (act?.capability === "deletes") return "deletes";
      const isNoun = !act?.isPlain && following.some((word) => ABOUT.has(word));
      return !isLookup && !isNoun && !(inReadingTool && act?.capability !== "runs_code") && act?.capability;
    }),
  );
}

export function onlyReads(toolName: string): boolean {
  return wordsOf(toolName).some((word) => READING.has(word)) && nameCapabilities(toolName).length === 0;
}
