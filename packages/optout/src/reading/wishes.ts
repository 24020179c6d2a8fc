import * as phrases from "./wish-phrases.ts";

/** A mail's words, sorted by what they ask for the servers that they name. */
export interface Wishes {
  /** All that does not ask to stay. */
  leaving: string;
  /** The part of that which asks to leave in so many words. */
  toldToLeave: string;
  staying: string;
  /** It asks to stay and for nothing to leave, whether or not it names a server. */
  onlyStays: boolean;
}

/** The strongest first. */
const WISHES = ["leave", "stay", "objection", "dispute"] as const;
type Wish = (typeof WISHES)[number];

interface Clause {
  text: string;
  words: string;
  wish: Wish | null;
}

const SENTENCE_END = /(?<=[.!?])\s|(?<=。)|\n\n/;
const CONTRAST =
  /;\s|\s(?=(?:but|however|while|aber|mais|pero|except|außer|sauf|excepto)\s)|,\s(?=not \S+[./]\w)/i;
/** Ever finer places to cut a sentence that holds more than one wish. */
const CUTS = [/\n/, /,\s|，|\s[-–—]\s|\s(?=\(|(?:and|und|et|y)\s)/i];
const OUR_SUBJECT =
  /your opt-out (?:request(?: has changed)?|is complete)|which server should leave the index/i;
/** What people put over any mail to this address, and what an answer keeps of an earlier mail. */
const TOPIC = /^(?:opt[ -]?out(?: request)?$|(?:re|aw|sv):)/i;

function wordsOf(text: string): string {
  const masked = (word: string): string =>
    /\w[./@][a-z]{2}|:\/\//i.test(word) ? ` §${/[.,;:!?]$/.exec(word) ?? ""} ` : word;
  return text
    .replace(/[!-~]+/g, masked)
    .replaceAll("’", "'")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
}

function has(words: string, some: RegExp): boolean {
  return words.search(some) >= 0;
}

function wishesIn(words: string): Set<Wish> {
  const wishes = new Set<Wish>();
  if (has(words, phrases.DISCLAIMER)) return wishes;
  const rest = words.replace(phrases.STAY, "<stay>").replace(phrases.DISPUTE, "<dispute>");
  if (has(rest, phrases.LEAVE)) wishes.add("leave");
  if (has(rest, phrases.OBJECTION)) wishes.add("objection");
  for (const part of rest.split(/[,;:] | - | (?:and|so) (?=we |i |please )/)) {
    for (const wish of ["dispute", "stay"] as const) {
      const at = part.lastIndexOf(`<${wish}>`);
      if (at < 0) continue;
      const before = part.slice(0, at);
      wishes.add(has(before, phrases.NEGATION) ? "leave" : has(before, phrases.DOUBT) ? "objection" : wish);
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
    const isBareAddress = /^(?:and|und|et|y|[^\p{L}])*$/u.test(clause.words) && clause.words.includes("§");
    return lead && isCarried && isBareAddress ? { ...clause, wish: lead.wish } : clause;
  });
}

function clausesOf(text: string, [cut, ...finer]: RegExp[]): Clause[] {
  const words = wordsOf(text);
  const wishes = wishesIn(words);
  const isTwoSided = wishes.has("leave") || has(words, phrases.THE_REST);
  if (cut && isTwoSided && (wishes.has("stay") || wishes.has("dispute")))
    return text.split(cut).flatMap((piece) => clausesOf(piece, finer));
  return [{ text, words, wish: WISHES.find((one) => wishes.has(one)) ?? null }];
}

function readSentence(sentence: string): Clause[] {
  const clauses = sentence.split(CONTRAST).flatMap((piece) => clausesOf(piece, CUTS));
  return clauses.map((clause, at) => {
    const before = clauses[at - 1]?.wish;
    if (!phrases.EXCEPTION.test(clause.words) || (before !== "leave" && before !== "stay")) return clause;
    return { ...clause, wish: before === "leave" ? "stay" : "leave" };
  });
}

function readClauses(text: string): Clause[] {
  const [subject = "", ...lines] = text.split("\n");
  const body = lines.join("\n");
  // In an answer to our receipt, "cancel URL" is about the request. Elsewhere it may be about the listing.
  const meant = OUR_SUBJECT.test(subject) ? body.replace(/\bcancel(?= [^\s.]{1,80}\.\w)/gi, "keep") : body;
  const clauses = carryOn(meant.split(SENTENCE_END).flatMap(readSentence));
  const isOverruled = TOPIC.test(subject) && clauses.some(({ wish }) => wish === "stay");
  const heading = readSentence(subject.replace(OUR_SUBJECT, ""));
  return [...heading.map((clause) => (isOverruled ? { ...clause, wish: null } : clause)), ...clauses];
}

function namesSome({ words }: Clause): boolean {
  return words.includes("§");
}

function isAboutTheRest({ words }: Clause): boolean {
  return has(words, phrases.THE_REST);
}

function joined(clauses: Clause[]): string {
  return clauses.map(({ text }) => text).join("\n");
}

/** Only a clear wish keeps a server in. `text` has the subject on its first line. */
export function splitByWish(text: string): Wishes {
  const clauses = readClauses(text);
  const wishing = (wanted: Wish): Clause[] => clauses.filter(({ wish }) => wish === wanted);
  const [leaves, stays] = [wishing("leave"), wishing("stay")];
  // Beside "remove us", a dispute is only the reason for leaving.
  const disputes = wishing("objection").length === 0 && leaves.every(namesSome) ? wishing("dispute") : [];
  const isForAll = disputes.length > 0 || stays.some((one) => !namesSome(one) && !isAboutTheRest(one));
  if (leaves.length === 0 && isForAll)
    return { leaving: "", toldToLeave: "", staying: text, onlyStays: true };

  const kept = new Set([...stays, ...disputes]);
  const others = clauses.filter((clause) => !kept.has(clause));
  // With no other server to speak of, "remove it" takes back what was said before.
  const isTakenBack = !others.some(namesSome) && !leaves.every(isAboutTheRest);
  if (kept.size === 0 || isTakenBack)
    return { leaving: text, toldToLeave: text, staying: "", onlyStays: false };
  return {
    leaving: joined(others),
    toldToLeave: joined(leaves),
    staying: joined([...kept]),
    onlyStays: false,
  };
}
