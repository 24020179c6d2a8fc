import { DISPUTE, EXCEPTION, LEAVE, NEGATION, STAY, THE_REST } from "./wish-phrases.ts";

/** A mail's words, sorted by what they ask for the servers that they name. */
export interface Wishes {
  leaving: string;
  staying: string;
  /** It asks to stay and for nothing to leave, whether or not it names a server. */
  onlyStays: boolean;
}

type Wish = "leave" | "stay" | "dispute";

interface Clause {
  text: string;
  words: string;
  wish: Wish | null;
}

/** Ever finer places to cut a sentence that holds more than one wish. */
const CUTS = [/;\s|\s(?=(?:but|aber|mais|pero)\s)/i, /\n/, /,\s|\s(?=(?:and|und|et|y)\s)/i];
const SENTENCE_END = /(?<=[.!?])\s|(?<=。)|\n\n/;
const BEFORE_EXCEPTION = /\s(?=(?:except|außer|sauf|excepto)\s)|,\s(?=(?:but )?not \S+[./]\w)/i;
const OUR_SUBJECT =
  /your opt-out (?:request(?: has changed)?|is complete)|which server should leave the index/i;
/** What people put over any mail to this address. */
const TOPIC = /^(?:re: ?)?opt[ -]?out(?: request)?$/i;

function wordsOf(text: string): string {
  return text
    .replace(/[!-~]+/g, (word) => (/\w[./@]\w|:\/\//.test(word) ? " § " : word))
    .replaceAll("’", "'")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
}

function has(words: string, phrases: RegExp): boolean {
  return words.search(phrases) >= 0;
}

function wishesIn(words: string): Set<Wish> {
  const rest = words.replace(STAY, "<stay>").replace(DISPUTE, "<dispute>");
  const wishes = new Set<Wish>(has(rest, LEAVE) ? ["leave"] : []);
  for (const part of rest.split(/[,;:]| (?:and|but) (?=we |i |please )/)) {
    const negatedFrom = part.search(NEGATION);
    for (const wish of ["dispute", "stay"] as const) {
      const at = part.lastIndexOf(`<${wish}>`);
      if (at >= 0) wishes.add(negatedFrom >= 0 && negatedFrom < at ? "leave" : wish);
    }
  }
  return wishes;
}

/** "Keep B" goes on to "and C", unless a later clause may be the one that speaks of C. */
function carryOn(clauses: Clause[]): Clause[] {
  const lastLeave = clauses.findLastIndex(({ wish }) => wish === "leave");
  let lead: Clause | undefined;
  return clauses.map((clause, at) => {
    if (clause.wish) lead = clause;
    const isCarried = lead?.wish === "leave" || lead?.words.endsWith(":") || at > lastLeave;
    const isBareAddress = /^(?:and|und|et|y|[^\p{L}])*$/u.test(clause.words);
    return lead && isCarried && isBareAddress ? { ...clause, wish: lead.wish } : clause;
  });
}

function clausesOf(text: string, [cut, ...finer]: RegExp[]): Clause[] {
  const words = wordsOf(text);
  const wishes = wishesIn(words);
  if (cut && wishes.has("leave") && wishes.size > 1)
    return carryOn(text.split(cut).flatMap((piece) => clausesOf(piece, finer)));
  const wish = (["leave", "stay", "dispute"] as const).find((one) => wishes.has(one)) ?? null;
  return [{ text, words, wish }];
}

function readSentence(sentence: string): Clause[] {
  const clauses = sentence.split(BEFORE_EXCEPTION).flatMap((piece) => clausesOf(piece, CUTS));
  return clauses.map((clause, at) => {
    const before = clauses[at - 1]?.wish;
    if (!before || !EXCEPTION.test(clause.words)) return clause;
    return { ...clause, wish: before === "leave" ? "stay" : "leave" };
  });
}

function readClauses(text: string): Clause[] {
  const [subject = "", ...lines] = text.split("\n");
  const body = lines.join("\n");
  // In an answer to our receipt, "cancel URL" is about the request. Elsewhere it may be about the listing.
  const meant = OUR_SUBJECT.test(subject) ? body.replace(/\bcancel(?= [^\s.]{1,80}\.\w)/gi, "keep") : body;
  const clauses = meant.split(SENTENCE_END).flatMap(readSentence);
  const isOverruled = TOPIC.test(subject) && clauses.some(({ wish }) => wish === "stay");
  return [...readSentence(isOverruled ? "" : subject.replace(OUR_SUBJECT, "")), ...clauses];
}

/** Only a clear wish keeps a server in. `text` has the subject on its first line. */
export function splitByWish(text: string): Wishes {
  const clauses = readClauses(text);
  const wishing = (wanted: Wish): Clause[] => clauses.filter(({ wish }) => wish === wanted);
  const namesNone = ({ words }: Clause): boolean => !words.includes("§");
  const [leaves, stays, disputes] = [wishing("leave"), wishing("stay"), wishing("dispute")];
  if (leaves.length === 0 && (disputes.length > 0 || stays.some(namesNone)))
    return { leaving: "", staying: text, onlyStays: true };

  // "Remove it" may take back what was said before, unless a list of its own follows.
  const isVague = (clause: Clause): boolean =>
    namesNone(clause) && !clause.words.endsWith(":") && !has(clause.words, THE_REST);
  if (stays.length === 0 || leaves.some(isVague)) return { leaving: text, staying: "", onlyStays: false };
  const joined = (some: Clause[]): string => some.map((clause) => clause.text).join("\n");
  return {
    leaving: joined(clauses.filter(({ wish }) => wish !== "stay")),
    staying: joined(stays),
    onlyStays: false,
  };
}
