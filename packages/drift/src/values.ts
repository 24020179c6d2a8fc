import { isObject, type Json, type JsonObject, pointerTo } from "@mcp-trust/core";
import { canonical, sha256 } from "./canonical.ts";

/** A value and the RFC 6901 pointer to where it stands. */
export interface Located<Value extends Json = Json> {
  value: Value;
  pointer: string;
}

export interface ValueDifference {
  pointer: string;
  /** The keys from the compared values down to this one. */
  keys: string[];
  before?: Json;
  after?: Json;
}

/** Each difference repeats its pointer, so below a longer one the values are compared whole. */
const MAX_POINTER_TO_DESCEND = 200;
const MAX_PLAIN_KEY = 1000;

/** Never an inherited member: `constructor` and `__proto__` are ordinary keys in JSON. */
export function member(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

export function keysOfBoth(before: JsonObject, after: JsonObject): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
}

export function sameValue(before: Json | undefined, after: Json | undefined): boolean {
  if (before === after) return true;
  return before !== undefined && after !== undefined && canonical(before) === canonical(after);
}

/** Stands for a value in a Set or Map. V8 hashes a very long string by its length alone. */
export function identityOf(value: Json): string {
  const text = canonical(value);
  return text.length > MAX_PLAIN_KEY ? sha256(text) : text;
}

/** The items that `others` lacks. */
export function missingFrom(others: Json[], items: Json[]): Json[] {
  const known = new Set(others.map(identityOf));
  return items.filter((item) => !known.has(identityOf(item)));
}

/** Calls `visit` with every string value, and the key of the nearest member that holds it. */
export function forEachString(
  { value, pointer }: Located,
  visit: (text: Located<string>, key: string) => void,
  key = "",
): void {
  if (typeof value === "string") visit({ value, pointer }, key);
  if (typeof value !== "object" || value === null) return;
  for (const step of Array.isArray(value) ? value.keys() : Object.keys(value).sort()) {
    const item = (value as JsonObject)[step] ?? null;
    forEachString(
      { value: item, pointer: pointerTo(pointer, step) },
      visit,
      typeof step === "string" ? step : key,
    );
  }
}

/** Objects are compared member by member; arrays and all else as a whole. */
export function valueDifferences(
  before: Json | undefined,
  after: Json | undefined,
  pointer: string,
): ValueDifference[] {
  const found: ValueDifference[] = [];
  const compare = (at: ValueDifference): void => {
    if (!isObject(at.before) || !isObject(at.after) || at.pointer.length > MAX_POINTER_TO_DESCEND) {
      if (!sameValue(at.before, at.after)) found.push(at);
      return;
    }
    for (const key of keysOfBoth(at.before, at.after)) {
      compare({
        pointer: pointerTo(at.pointer, key),
        keys: [...at.keys, key],
        before: member(at.before, key),
        after: member(at.after, key),
      });
    }
  };
  compare({ pointer, keys: [], before, after });
  return found;
}
