export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Outside JSON nested deeper than this is refused, so recursion over parsed values is safe. */
export const MAX_NESTING = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asString(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The value itself when it is an object, else an empty one, for reading optional fields. */
export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

/** As JSON Schema names it. */
export function jsonTypeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export function nestsTooDeep(value: Json, levelsLeft: number = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((item) => nestsTooDeep(item, levelsLeft - 1));
}

/** Undefined when the text is not JSON or nests too deep. */
export function tryParseJson(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return nestsTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** A copy with every string changed. Keys stay as they are, unless `changeKey` is given. */
export function mapStrings(value: Json, change: (text: string) => string, changeKey?: typeof change): Json {
  if (typeof value === "string") return change(value);
  const changed = (item: Json): Json => mapStrings(item, change, changeKey);
  if (Array.isArray(value)) return value.map(changed);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [changeKey?.(key) ?? key, changed(item)]),
  );
}

/** One step of an RFC 6901 pointer. */
export function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}
