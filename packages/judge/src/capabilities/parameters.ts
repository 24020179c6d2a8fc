import { asObject, asString, type Json } from "@mcp-trust/core";
import type { Term } from "@mcp-trust/drift";
import type { Capability } from "./capability.ts";
import { nameCapabilities } from "./names.ts";
import { ABOUT, CODE, isReadOnlyQuery, setOf, wordsOf } from "./vocabulary.ts";

// What a parameter, or one of its allowed values, lets a caller do.

const SECRETS = setOf(`password passwd passphrase pwd passcode secret credential credentials apikey
  privatekey mnemonic authorization bearer cookie cookies jwt otp totp cvv cvc`);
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
const NO_SECRET_IN_PROSE =
  /pagina|next page|confirmation|cursor|continuation|symbol|ticker|contract|\bmint\b|address|crypto|\bcoin|\b(btc|eth|usdc)\b/i;

const CODE_PARAMETERS = setOf("command commands cmd script shell sql javascript");
const RUN_IN_PROSE = /\b(execut\w+|run|runs|evaluated?)\b/i;
const FORWARDS = /^(bcc( \w+)?|(\w+ )?webhook( urls?)?|callback url)$/;
const RECIPIENT = /^(cc|recipients?)( e?mails?| list| phone)?$/;
const WALLET_IN_PROSE = /wallet|token|\b0x|account|public key|\bens\b/i;
const ORDERING = setOf("delete purge exec");
/** A parameter that begins so filters or describes, as `include_deleted` and `has_password` do. */
const FILTERING = setOf("include exclude has is show hide with only filter max min sort on");
const SELECTORS = setOf("action actions operation op method command mode task");

function proseOf(schema: Json): string {
  return (asString(asObject(schema).description) ?? "").slice(0, 300);
}

/** A switch or a number holds no secret and no code, and a choice is judged by its values. */
function takesText(schema: Json): boolean {
  const { type, enum: choices } = asObject(schema);
  return choices === undefined && type !== "boolean" && type !== "number" && type !== "integer";
}

export function takesCredential(name: string, schema: Json): boolean {
  const words = wordsOf(name);
  const [qualifier = "", noun = ""] = ["", ...words].slice(-2);
  if (FILTERING.has(words[0] ?? "") || !takesText(schema)) return false;
  if (SECRETS.has(noun) || SECRET_PAIRS.some(([first, second]) => first.has(qualifier) && second.has(noun)))
    return true;
  const prose = proseOf(schema);
  if (noun === "key") return /\b(api|secret|private) key\b/i.test(prose);
  if (noun !== "token" || NO_SECRET_IN_PROSE.test(prose)) return false;
  return words.length === 1 || (SECRET_IN_PROSE.test(prose) && !/page|next|sync/.test(words.join()));
}

/** A described parameter must say that it is run: `script` can be a video's, and `sql` one to format. */
function takesCode(words: string[], schema: Json): boolean {
  const [first = "", last = ""] = [words[0], words.at(-1)];
  const prose = proseOf(schema);
  const isNamed = CODE_PARAMETERS.has(last) || (last === "code" && words.length > 1 && CODE.has(first));
  if (prose === "") return isNamed;
  if (isReadOnlyQuery(prose)) return false;
  if (isNamed || last === "code") return RUN_IN_PROSE.test(prose) || /\b(shell|bash) command/i.test(prose);
  return /\b(javascript|python|sql|cypher|shell)\b.{0,25}\bto (execute|run|evaluate)\b/i.test(prose);
}

/** In a tool that only reads, a `recipient` is a filter. One that is a wallet is paid, not written to. */
function namesRecipient(words: string[], schema: Json, inReadingTool: boolean): boolean {
  const name = words.join(" ");
  if (FORWARDS.test(name)) return true;
  return !inReadingTool && RECIPIENT.test(name) && !WALLET_IN_PROSE.test(proseOf(schema));
}

/** A switch such as `delete_source` orders an act. Most other parameters are nouns, as `sell_price` is. */
function ordersAct(words: string[], schema: Json): boolean {
  const [first = "", last = ""] = [words[0], words.at(-1)];
  // `remove_comments` and its like shape the output.
  if (first === "remove" || ABOUT.has(last)) return false;
  return asObject(schema).type === "boolean" || ORDERING.has(first) || last === "delete" || last === "to";
}

function parameterCapabilities(name: string, schema: Json, inReadingTool: boolean): Capability[] {
  const words = wordsOf(name);
  if (FILTERING.has(words[0] ?? "") || words[0] === "reply") return [];
  if (takesCredential(name, schema)) return ["takes_credentials"];
  if (takesText(schema) && takesCode(words, schema)) return ["runs_code"];
  if (takesText(schema) && namesRecipient(words, schema, inReadingTool)) return ["sends"];
  return ordersAct(words, schema) ? nameCapabilities(name) : [];
}

/** In a tool that only reads, a value such as `transfer` is a filter unless it picks the action. */
export function termCapabilities({ name, schema, value }: Term, inReadingTool: boolean): Capability[] {
  if (value === undefined) return parameterCapabilities(name, schema, inReadingTool);
  return inReadingTool && !picksAction(name) ? [] : nameCapabilities(value);
}

export function picksAction(parameter: string): boolean {
  return SELECTORS.has(wordsOf(parameter).at(-1) ?? "");
}
