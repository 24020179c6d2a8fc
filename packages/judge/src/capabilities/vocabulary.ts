import type { Capability } from "./capability.ts";

export const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** `sendHTTPRequest` and `send-http.request` are both send, http, request. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .slice(0, 200)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/(java|type|apple)script|powershell/gi, (word) => ` ${word.toLowerCase()} `)
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

export const READING = setOf(`get list search find read fetch show view describe count check lookup look
  estimate preview validate verify explain analyze analyse inspect calculate simulate download browse compare
  measure retrieve scrape display format return track monitor decode parse is has can`);
/** After these the next word is a noun, as in `update_transfer` or `cancel_workflow_run`. */
export const EDITING = setOf(`update edit set cancel stop enable disable rename mark disconnect patch
  configure build prepare generate draft block unblock`);
/** `transfer_history` and `run_id` are about an action and do not take it. */
export const ABOUT = setOf(`id ids status history log logs info details count list date time at type name
  limit fee fees rate rates stats summary quote estimate timeout reference docs help guide analysis
  calculator comparison policy price prices signal signals speed options method methods link url template
  templates draft`);

export const CODE = setOf(`code script scripts command commands cmd shell bash sh powershell terminal
  python javascript typescript js sql cypher ddl dml program process workflow job jobs pipeline function
  lambda snippet binary container notebook cell cells applescript`);
const MONEY = setOf(`payment payments payout tx transaction transactions charge refund order orders purchase
  withdrawal trade trades swap funds money eth btc sol usdc usdt crypto token tokens coin coins`);
const MESSAGE = setOf(`message messages email emails mail sms tweet tweets webhook notification dm comment
  reply feedback`);

export interface Act {
  capability: Capability;
  verbs: Set<string>;
  /** One of these must follow the verb closely. */
  objects?: Set<string>;
  /** The name or the description must match this, for a verb with several meanings. */
  about?: RegExp;
  /** With one of these after it, the verb means something else. */
  unless?: Set<string>;
  /** It is a verb only as the first word: compare `drop_table` and `drag_drop`. */
  mustLead?: true;
  /** It is never a noun, so `delete_logs` is not about logs that were deleted. */
  isPlain?: true;
}

const ABOUT_MONEY =
  /\b(money|funds?|pay\w*|wallets?|tokens?|coins?|crypto\w*|usd[ct]?|eth|sol|btc|bank|balance|trad\w+|exchange|buy|sell|market|stocks?|broker\w*|(swap|stake|unstake|signed|raw) (transaction|tx))\b/i;

/** The first that fits a verb decides. */
export const ACTS: Act[] = [
  {
    capability: "pays",
    verbs: setOf("pay purchase buy sell withdraw refund donate"),
    unless: setOf("contract application request invitation consent"),
  },
  { capability: "pays", verbs: setOf("broadcast"), about: /\b(sign|signed|transaction|tx)\b/i },
  { capability: "pays", verbs: setOf("charge"), mustLead: true },
  { capability: "pays", verbs: setOf("place"), objects: setOf("order orders trade bet bid") },
  {
    capability: "pays",
    verbs: setOf("create make initiate issue process confirm capture"),
    objects: setOf("payment payout charge refund purchase withdrawal"),
  },
  {
    capability: "pays",
    verbs: setOf("create make initiate submit execute"),
    objects: setOf("order orders transfer trade swap"),
    about: ABOUT_MONEY,
  },
  { capability: "pays", verbs: setOf("send broadcast execute submit"), objects: MONEY, about: ABOUT_MONEY },
  { capability: "pays", verbs: setOf("transfer swap stake deposit"), about: ABOUT_MONEY },

  { capability: "runs_code", verbs: setOf("exec"), isPlain: true },
  {
    capability: "runs_code",
    verbs: setOf("run rerun execute invoke launch spawn trigger"),
    objects: CODE,
    unless: setOf("api"),
  },
  {
    capability: "runs_code",
    verbs: setOf("start"),
    objects: setOf("process pipeline workflow"),
    about: /terminal|command|shell|pipeline|workflow/i,
  },
  {
    capability: "runs_code",
    verbs: setOf("execute eval evaluate shell bash powershell terminal repl"),
    about:
      /\b(execut\w+|runs?|evaluates?)\b.{0,60}\b(javascript|js|python|scripts?|code|commands?|sql|cypher)\b/i,
  },

  {
    capability: "deletes",
    verbs: setOf("delete destroy purge erase wipe rm rmdir del unlink uninstall"),
    isPlain: true,
  },
  {
    capability: "deletes",
    verbs: setOf("remove"),
    unless: setOf(`background backgrounds bg noise watermark silence whitespace duplicates stopwords hs
      cart breakpoint filter formatting liquidity protection trash atoms`),
    isPlain: true,
  },
  { capability: "deletes", verbs: setOf("drop prune trash forget"), mustLead: true },
  {
    capability: "deletes",
    verbs: setOf("clear empty reset flush truncate terminate"),
    objects: setOf(`all data database db history trash table collection account memory memories instance
      instances cluster`),
    unless: setOf("cache caches"),
    isPlain: true,
  },

  {
    capability: "sends",
    verbs: setOf("send resend sendmail"),
    unless: setOf("keys keystrokes control input command code query prompt as"),
    isPlain: true,
  },
  { capability: "sends", verbs: setOf("upload publish broadcast notify") },
  {
    capability: "sends",
    verbs: setOf("forward share invite tweet retweet reply"),
    unless: setOf("port"),
    mustLead: true,
  },
  { capability: "sends", verbs: setOf("post submit dispatch forward reply"), objects: MESSAGE },
];

/** Alone, or as the last word of a name, these leave no doubt. */
export const SHELLS = setOf("shell bash powershell eval execute ssh");

/** A query that can only read is a search, though it is written in SQL. */
export function isReadOnlyQuery(prose: string): boolean {
  const isLimited =
    /\bread[- ]?only\b|\b(an?|only|execute|run) select\b|\bselect[- ](only|quer|statement)/i.test(prose);
  return isLimited && /sql|quer(y|ies)/i.test(prose) && !/\b(insert|write|dml)\b/i.test(prose);
}
