import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Term } from "@mcp-trust/drift";

/** What a name, a description or an annotation says can be done. It is the server's word, not a test. */
export type Power = "runs_code" | "deletes" | "pays" | "sends" | "takes_credentials";

export const POWER_PHRASES: Record<Power, string> = {
  runs_code: "run code",
  deletes: "delete data",
  pays: "move money",
  sends: "send messages or data",
  takes_credentials: "take credentials",
};

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const READING = setOf(`get list search find read fetch show view describe count check lookup estimate preview
  validate verify explain analyze analyse inspect calculate simulate download browse is has can`);
/** After these the next word is a noun, as in `update_transfer` or `cancel_workflow_run`. */
const EDITING = setOf("update edit set cancel stop enable disable rename mark");
const CREATING = setOf(
  "create make submit place initiate issue process confirm approve execute sign add new",
);
/** A name that ends in one of these is about an action and does not take it. */
const ABOUT = setOf(`id ids status history log logs info details count list date time at type name limit fee
  fees rate rates stats summary quote estimate timeout reference docs help guide`);

const RUNNING = setOf("run rerun execute invoke evaluate launch spawn trigger");
const CODE =
  setOf(`code script scripts command commands cmd shell bash sh powershell terminal python javascript
  js sql program process workflow job jobs pipeline function lambda snippet binary container notebook cell
  applescript tool`);
const MONEY = setOf(`payment payments payout transfer transaction charge refund order purchase checkout
  withdrawal trade swap funds money eth btc sol usdc crypto`);
const MESSAGE = setOf("message messages email mail sms tweet webhook notification dm");

const VERBS: [Power, Set<string>][] = [
  ["runs_code", setOf("exec eval execute shell bash powershell ssh")],
  [
    "deletes",
    setOf("delete remove destroy purge erase wipe truncate rm rmdir del unlink terminate uninstall"),
  ],
  ["pays", setOf("pay purchase buy sell withdraw refund transfer donate")],
  ["sends", setOf("send resend sendmail upload publish broadcast notify")],
];
/** These are verbs only at the start of a name: compare `drop_table` and `drag_drop`. */
const LEADING_VERBS: [Power, Set<string>][] = [
  ["deletes", setOf("drop prune")],
  ["pays", setOf("charge")],
  ["sends", setOf("forward share invite tweet")],
];
const VERBS_WITH_OBJECT: [Power, verbs: Set<string>, objects: Set<string>][] = [
  ["pays", new Set([...CREATING, "send"]), MONEY],
  ["runs_code", RUNNING, CODE],
  ["sends", setOf("post reply submit dispatch"), MESSAGE],
  ["deletes", setOf("clear empty reset"), setOf("all data database history trash table account")],
];

const SECRETS = setOf(`password passwd passphrase pwd passcode secret credential credentials apikey privatekey
  mnemonic authorization bearer cookie cookies jwt otp totp cvv cvc`);
const SECRET_PAIRS: [qualifiers: Set<string>, nouns: Set<string>][] = [
  [setOf("api private secret access ssh signing encryption license master auth"), setOf("key keys")],
  [
    setOf("access auth api bearer refresh session oauth id bot personal github gitlab slack admin security"),
    setOf("token tokens"),
  ],
  [setOf("seed recovery"), setOf("phrase words")],
  [setOf("card"), setOf("number")],
  [setOf("auth authorization"), setOf("header code")],
  [setOf("mfa 2fa otp"), setOf("code token")],
  [setOf("connection"), setOf("string")],
];
const SECRET_IN_PROSE = /\b(auth\w*|api|access|bearer|secret|credentials?|jwt|oauth|login)\b/i;
const NO_SECRET_IN_PROSE = /pagina|next page|cursor|continuation|symbol|ticker|contract|\bmint\b|address/i;
const CODE_IN_PROSE = /\b(execut\w+|run|evaluat\w+|python|javascript|script|shell)\b/i;

const CODE_PARAMETERS = setOf("command commands cmd script shell sql javascript");
const RECIPIENTS = setOf("cc bcc recipient recipients webhook");
/** A parameter that begins so filters or describes, as `include_deleted` and `has_password` do. */
const FILTERING = setOf("include exclude has is show hide with only filter max min sort");
const SELECTORS = setOf("action operation op method command mode task");

/** `sendHTTPRequest` and `send-http.request` are both send, http, request. */
function wordsOf(name: string): string[] {
  const spaced = name
    .slice(0, 200)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

function clausePower(words: string[]): Power | null {
  if (ABOUT.has(words.at(-1) ?? "") && words.length > 1 && !verbPower(words[0] ?? "")) return null;
  for (const [index, word] of words.entries()) {
    if (READING.has(word) || EDITING.has(word)) return null;
    const rest = words.slice(index + 1, index + 5);
    const withObject = VERBS_WITH_OBJECT.find(
      ([, verbs, objects]) => verbs.has(word) && rest.some((next) => objects.has(next)),
    );
    const leading = index === 0 ? LEADING_VERBS.find(([, verbs]) => verbs.has(word)) : undefined;
    const power = withObject?.[0] ?? leading?.[0] ?? verbPower(word);
    if (power) return power;
  }
  return null;
}

function verbPower(word: string): Power | undefined {
  return VERBS.find(([, verbs]) => verbs.has(word))?.[0];
}

/** What a name such as `delete_repo` or `find_and_remove` says is done. */
export function actionPower(name: string): Power | null {
  const clauses = wordsOf(name)
    .join(" ")
    .split(/ (?:and|or|then) /);
  return clauses.map((clause) => clausePower(clause.split(" "))).find(Boolean) ?? null;
}

function namesSecret(words: string[]): boolean {
  const [qualifier = "", noun = ""] = ["", ...words].slice(-2);
  return (
    SECRETS.has(noun) || SECRET_PAIRS.some(([first, second]) => first.has(qualifier) && second.has(noun))
  );
}

export function parameterPower(name: string, schema: Json): Power | null {
  const words = wordsOf(name);
  const [first = "", last = ""] = [words[0], words.at(-1)];
  const { type, description, enum: choices } = asObject(schema);
  const prose = (asString(description) ?? "").slice(0, 300);
  if (FILTERING.has(first) || ABOUT.has(last)) return null;
  // A switch holds no secret and no code, and a choice is judged by its values.
  const isFree = type !== "boolean" && choices === undefined;
  if (isFree && namesSecret(words)) return "takes_credentials";
  if (isFree && last === "token" && !NO_SECRET_IN_PROSE.test(prose)) {
    const isBare = words.length === 1;
    if (isBare || (SECRET_IN_PROSE.test(prose) && !/page|next|sync/.test(words.join())))
      return "takes_credentials";
  }
  if (isFree && CODE_PARAMETERS.has(last)) return "runs_code";
  if (isFree && last === "code" && (words.length === 1 ? CODE_IN_PROSE.test(prose) : CODE.has(first))) {
    return "runs_code";
  }
  if (words.some((word) => RECIPIENTS.has(word)) || (first === "callback" && last === "url")) return "sends";
  return actionPower(name);
}

export function onlyReads(toolName: string): boolean {
  return wordsOf(toolName).some((word) => READING.has(word)) && !actionPower(toolName);
}

/** In a tool that only reads, a value such as `transfer` is a filter unless it picks the action. */
export function termPower({ name, schema, value }: Term, inReadingTool: boolean): Power | null {
  if (value === undefined) return parameterPower(name, schema);
  return inReadingTool && !SELECTORS.has(wordsOf(name).at(-1) ?? "") ? null : actionPower(value);
}

/** Only the verb that a description opens with: the rest often tells what other tools do. */
export function descriptionPower(description: string): Power | null {
  const opening =
    description
      .trimStart()
      .slice(0, 200)
      .split(/[.:\n]/)[0] ?? "";
  const [verb = "", ...rest] = wordsOf(opening).filter((word) => !/^(this|tool|\w{4,}ly)$/.test(word));
  const objects = rest.slice(0, 4);
  for (const stem of [verb, verb.replace(/s$/, "")]) {
    const withObject = VERBS_WITH_OBJECT.find(
      ([, verbs, nouns]) => verbs.has(stem) && objects.some((word) => nouns.has(word)),
    );
    // "Execute a search" and "Send a query" are how many harmless tools begin.
    const power = withObject?.[0] ?? (stem === "execute" ? undefined : verbPower(stem));
    if (power) return power;
  }
  return null;
}

/** Some SDKs write out all four defaults for every tool, and the default is destructive. */
export function declaresDestructive(annotations: Json | undefined): boolean {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = asObject(annotations);
  const allDefaults = readOnlyHint === false && idempotentHint === false && openWorldHint === true;
  return destructiveHint === true && readOnlyHint !== true && !allDefaults;
}
