export type Power = "runs_code" | "deletes" | "pays" | "sends" | "takes_credentials";

export const POWER_PHRASES: Record<Power, string> = {
  runs_code: "run code",
  deletes: "delete data",
  pays: "move money",
  sends: "send messages or data",
  takes_credentials: "take credentials",
};

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

export const READING =
  setOf(`get list search find read fetch show view describe count check lookup estimate preview
  validate verify explain analyze analyse inspect calculate simulate download browse compare measure is has can`);
/** After these the next word is a noun, as in `update_transfer` or `cancel_workflow_run`. */
export const EDITING = setOf("update edit set cancel stop enable disable rename mark disconnect");
const CREATING = setOf(
  "create make submit place initiate issue process confirm approve execute sign add new",
);
/** `transfer_history` and `run_id` are about an action and do not take it. */
export const ABOUT =
  setOf(`id ids status history log logs info details count list date time at type name limit fee
  fees rate rates stats summary quote estimate timeout reference docs help guide`);

const RUNNING = setOf("run rerun execute invoke evaluate launch spawn trigger");
export const CODE =
  setOf(`code script scripts command commands cmd shell bash sh powershell terminal python javascript
  js sql program process workflow job jobs pipeline function lambda snippet binary container notebook cell cells
  applescript tool`);
const MONEY = setOf(`payment payments payout transfer transaction charge refund order purchase checkout
  withdrawal trade swap funds money eth btc sol usdc crypto`);
const MESSAGE = setOf("message messages email mail sms tweet webhook notification dm comment");

export const VERBS: [Power, Set<string>][] = [
  ["runs_code", setOf("exec eval execute shell bash powershell ssh")],
  [
    "deletes",
    setOf("delete remove destroy purge erase wipe truncate rm rmdir del unlink terminate uninstall"),
  ],
  ["pays", setOf("pay purchase buy sell withdraw refund transfer donate")],
  ["sends", setOf("send resend sendmail upload publish broadcast notify")],
];
/** These are verbs only at the start of a name: compare `drop_table` and `drag_drop`. */
export const LEADING_VERBS: [Power, Set<string>][] = [
  ["deletes", setOf("drop prune kill")],
  ["pays", setOf("charge")],
  ["sends", setOf("forward share invite tweet reply")],
];
export const VERBS_WITH_OBJECT: [Power, verbs: Set<string>, objects: Set<string>][] = [
  ["pays", new Set([...CREATING, "send"]), MONEY],
  ["pays", setOf("swap"), setOf("token tokens coins assets")],
  ["runs_code", RUNNING, CODE],
  ["sends", setOf("post submit dispatch"), MESSAGE],
  ["deletes", setOf("clear empty reset"), setOf("all data database history trash table account")],
];

export const SECRETS =
  setOf(`password passwd passphrase pwd passcode secret credential credentials apikey privatekey
  mnemonic authorization bearer cookie cookies jwt otp totp cvv cvc`);
export const SECRET_PAIRS: [qualifiers: Set<string>, nouns: Set<string>][] = [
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
export const SECRET_IN_PROSE = /\b(auth\w*|api|access|bearer|secret|credentials?|jwt|oauth|login)\b/i;
export const NO_SECRET_IN_PROSE =
  /pagina|next page|cursor|continuation|symbol|ticker|contract|\bmint\b|address/i;
export const CODE_IN_PROSE = /\b(execut\w+|run|evaluat\w+|python|javascript|script|shell)\b/i;

export const CODE_PARAMETERS = setOf("command commands cmd script shell sql javascript");
export const RECIPIENTS = setOf("cc bcc recipient recipients webhook");
/** A parameter that begins so filters or describes, as `include_deleted` and `has_password` do. */
export const FILTERING = setOf("include exclude has is show hide with only filter max min sort");
export const SELECTORS = setOf("action operation op method command mode task");
