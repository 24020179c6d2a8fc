import type { Json } from "@mcp-trust/core";
import { forEachString } from "@mcp-trust/drift";
import { parse } from "tldts";
import { type Change, changeAt, type Site } from "./change.ts";
import { quote } from "./phrases.ts";

type Kind = "host" | "mail address" | "account number";

/** How often each host, mail address and account number is named. */
type Destinations = Map<string, { kind: Kind; count: number }>;

// Every repeat is bounded and every pattern starts only at a word's edge, which keeps matching linear.
const URL_AUTHORITY = /(?<=[a-z]:\/\/)[^\s/\\?#"'`<>(){},;|*]{1,2000}/giu;
const MAIL =
  /(?<![\p{L}\p{N}_.+-])[\p{L}\p{N}_.+-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const DOTTED_NAME =
  /(?<![\p{L}\p{N}_-]|[\p{L}\p{N}][./])[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}\/?/gu;
const IBAN = /\b[A-Z]{2}\d{2}(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?)\b/g;
const WALLET = /\b(?:0x[\da-fA-F]{40}|(?:bc|tb|ltc|cosmos)1[a-z\d]{20,80}|acct_\w{8,30})\b/g;
const BASE58 = /\b(?=\w{0,43}\d)(?=\w{0,43}[a-z])(?=\w{0,43}[A-Z])[1-9A-HJ-NP-Za-km-z]{32,44}\b/g;
const DIGITS = /(?<![\w/-]|\d[.,])\d(?:[ -]?\d){5,33}(?![\w-]|[.,]\d)/g;

const ACCOUNT_WORDS = /account(?!s)|acct|a\/c|iban|routing|sort.?code|wallet|payee|beneficiary|\bcard\b/i;
const DATE_OR_TIMESTAMP = /^(?:(?:19|20)\d\d-?[01]\d-?[0-3]\d(?: ?\d\d|\d{6})?|1\d{9}(?:\d{3})?)$/;

/** Most other long endings are also field names: `user.email`, `span.data`. */
const USUAL_ENDINGS = new Set(
  `com net org edu gov biz xyz dev app cloud online site tech top click shop store club live icu pro
  example test invalid internal onion`.split(/\s+/),
);
/** Country codes that are more often a file type or a field name. */
const AMBIGUOUS_ENDINGS = new Set(
  "id md py sh rs pl ps so cc tf mk ml am ac in is at as to do by gd pm ms".split(" "),
);

function isHost(name: string, hasPath: boolean): boolean {
  const { isIp, isIcann, domain } = parse(name);
  if (isIp) return true;
  const ending = name.slice(name.lastIndexOf(".") + 1);
  if (USUAL_ENDINGS.has(ending)) return true;
  if (!isIcann || !domain) return false;
  return hasPath || /^(www|api|mcp)\./.test(name) || (ending.length === 2 && !AMBIGUOUS_ENDINGS.has(ending));
}

function hostOf(authority: string): string {
  const host = authority.slice(authority.lastIndexOf("@") + 1).toLowerCase();
  return (/^(?:\[[^\]]*\]|[^:\]]*)/.exec(host)?.[0] ?? "").replace(/^www\.|[.!]{1,3}$/g, "");
}

function isAccountNumber(digits: string, context: string): boolean {
  if (ACCOUNT_WORDS.test(context)) return !/^\d{4}-\d\d-\d\d/.test(digits);
  return /^(?:\d{10,}|\d{4}(?:[ -]\d{4}){3})$/.test(digits) && !DATE_OR_TIMESTAMP.test(digits);
}

function collect(text: string, label: string, found: Destinations): void {
  // What one pattern took is blanked, so that the domain of a mail address is no host as well.
  const take = (kind: Kind, name: string): string => {
    if (name) found.set(name, { kind, count: (found.get(name)?.count ?? 0) + 1 });
    return "\n";
  };
  text
    .replace(URL_AUTHORITY, (authority) => take("host", hostOf(authority)))
    .replace(MAIL, (address) =>
      /\.\d+$/.test(address) ? address : take("mail address", address.toLowerCase()),
    )
    .replace(DOTTED_NAME, (match) => {
      const name = match.toLowerCase().replace(/\/$/, "");
      return isHost(name, match.endsWith("/")) ? take("host", hostOf(name)) : match;
    })
    .replace(IBAN, (iban) => take("account number", iban.replaceAll(" ", "")))
    .replace(WALLET, (address) => take("account number", address.toLowerCase()))
    .replace(BASE58, (address) => take("account number", address))
    .replace(DIGITS, (digits: string, at: number, whole: string) => {
      const context = `${label} ${whole.slice(Math.max(0, at - 30), at)}`;
      return isAccountNumber(digits, context) ? take("account number", digits.replace(/\D/g, "")) : digits;
    });
}

/** These hold addresses that nothing is sent to. */
const NO_DESTINATIONS = new Set(["$schema", "$id", "$ref"]);

function destinationsIn(value: Json | undefined, label: string): Destinations {
  const found: Destinations = new Map();
  const searched = typeof value === "number" && ACCOUNT_WORDS.test(label) ? String(value) : (value ?? null);
  forEachString({ value: searched, pointer: "" }, (text, key) => {
    if (!NO_DESTINATIONS.has(key)) collect(text.value, label, found);
  });
  return found;
}

interface Swap {
  kind: Kind;
  from: string;
  to: string;
}

function findSwap(before: Destinations, after: Destinations, scope: "value" | "tool"): Swap | null {
  const surplus = (one: Destinations, other: Destinations): [string, Kind][] =>
    [...one]
      .filter(([name, { count }]) =>
        scope === "tool" ? !other.has(name) : count > (other.get(name)?.count ?? 0),
      )
      .map(([name, { kind }]) => [name, kind]);
  const [gone, come] = [surplus(before, after), surplus(after, before)];
  const kindsGone = new Map(gone.toReversed().map(([name, kind]) => [kind, name]));
  const arrival = come.find(([, kind]) => kindsGone.has(kind)) ?? (scope === "tool" ? undefined : come[0]);
  const from = arrival && (kindsGone.get(arrival[1]) ?? gone[0]?.[0]);
  return arrival && from ? { kind: arrival[1], from, to: arrival[0] } : null;
}

function swapChange(site: Site, subject: string, swap: Swap | null): Change | null {
  if (!swap) return null;
  const sentence = `${subject} now names the ${swap.kind} ${quote(swap.to)} in place of ${quote(swap.from)}`;
  return changeAt(site, "destination_swapped", "review", sentence);
}

/** In one value, a single mention that moves is enough. `label` is the name the value goes by. */
export function swapInValue(site: Site, subject: string, label = ""): Change | null {
  const name = label.slice(0, 100);
  const before = destinationsIn(site.before, name);
  if (before.size === 0) return null;
  return swapChange(site, subject, findSwap(before, destinationsIn(site.after, name), "value"));
}

/** Across the fields of a tool, one must be gone altogether and another of its kind be new. */
export function swapAcrossFields(before: Json, after: Json, subject: string): Change | null {
  const old = destinationsIn(before, "");
  const swap = old.size > 0 ? findSwap(old, destinationsIn(after, ""), "tool") : null;
  return swapChange({ pointer: "", before: swap?.from, after: swap?.to }, subject, swap);
}
