import { asString, isObject, type Json, type JsonObject, jsonTypeOf, pointerTo } from "@mcp-trust/core";
import { type Located, sameValue } from "../values.ts";

export type Keywords = Map<string, Located>;

/** These locate or label a schema. What they hold is compared where it is used. */
const BOOKKEEPING = new Set(["$schema", "$id", "$defs", "definitions", "discriminator"]);

const isEmptyObject = (value: Json): boolean => isObject(value) && Object.keys(value).length === 0;
const acceptsAll = (value: Json): boolean => value === true || isEmptyObject(value);
const isEmptyList = (value: Json): boolean => Array.isArray(value) && value.length === 0;

/** Values with which a keyword says no more than its absence does. */
const SAYS_NOTHING = new Map<string, (value: Json) => boolean>([
  ["minimum", (value) => typeof value === "number" && value <= Number.MIN_SAFE_INTEGER],
  ["maximum", (value) => typeof value === "number" && value >= Number.MAX_SAFE_INTEGER],
  ["exclusiveMinimum", (value) => value === false],
  ["exclusiveMaximum", (value) => value === false],
  ["minLength", (value) => value === 0],
  ["minItems", (value) => value === 0],
  ["minProperties", (value) => value === 0],
  ["uniqueItems", (value) => value === false],
  ["deprecated", (value) => value === false],
  ["nullable", (value) => value === false],
  ["required", (value) => value === null || isEmptyList(value)],
  ["properties", (value) => value === null],
  ["default", (value) => value === null],
  ["description", (value) => value === null || value === ""],
  ["items", acceptsAll],
  ["propertyNames", (value) => isObject(value) && value.type === "string" && Object.keys(value).length === 1],
]);

/**
 * How the patterns begin and end that zod 4 writes beside a format. A pattern from a server is never
 * run, and any other one beside a format is a real constraint.
 */
const STOCK_PATTERNS = new Map<string, [start: RegExp, end: RegExp]>([
  ["email", [/^\^\((\?!\\\.\)|\?:\[A-Za-z0-9_'\+)/, /\)\+\[A-Za-z\]\{2,\}\$$/]],
  ["uuid", [/^\^\(\[0-9a-fA-F\]\{8\}-/, /(0{12}|f{12}|\{12\})\)\$$/]],
  ["date", [/^\^\(\?:\(\?:\\d\\d\[2468\]\[048\]/, /\)\$$/]],
  ["date-time", [/^\^\(\?:\(\?:\\d\\d\[2468\]\[048\]/, /\)\$$/]],
  ["duration", [/^\^P\(\?:\(\\d\+W\)/, /\)\$$/]],
  ["ipv4", [/^\^\(\?:\(\?:25\[0-5\]/, /\)\$$/]],
  ["ipv6", [/^\^\(\(\[0-9a-fA-F\]\{1,4\}:\)\{7\}/, /\)\$$/]],
  ["base64", [/^\^\$\|\^\(\?:\[0-9a-zA-Z\+\/\]\{4\}\)/, /\?\$$/]],
]);

/** Where zod 3 wrote `format: "time"`, zod 4 writes this alone. */
const STOCK_TIME = String.raw`^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?$`;

/** Formats of zod's own, which only name the pattern or encoding that stands beside them. */
const LABEL_FORMATS = new Set([
  "starts_with",
  "ends_with",
  "includes",
  "base64",
  "cuid",
  "cuid2",
  "ulid",
  "nanoid",
]);

function respellPattern(keywords: Keywords): void {
  const format = asString(keywords.get("format")?.value) ?? "";
  const pattern = keywords.get("pattern");
  if (typeof pattern?.value !== "string") return;
  const source = pattern.value;
  if (LABEL_FORMATS.has(format)) keywords.delete("format");
  if (source === STOCK_TIME && ["", "time"].includes(format)) {
    keywords.set("format", { ...pattern, value: "time" }).delete("pattern");
  } else if (STOCK_PATTERNS.get(format)?.every((mark) => mark.test(source))) keywords.delete("pattern");
  else if (!source.includes("[")) {
    const unescaped = source.replace(/\\(.)/g, (whole, char: string) => ("-/".includes(char) ? char : whole));
    keywords.set("pattern", { ...pattern, value: unescaped.replace(/^\.\*(?!\?)|(?<!\\)\.\*$/g, "") });
  }
}

function rename(keywords: Keywords, from: string, to: string): void {
  const located = keywords.get(from);
  keywords.delete(from);
  if (located) keywords.set(to, located);
}

function respellTuple(keywords: Keywords): void {
  if (Array.isArray(keywords.get("items")?.value)) {
    rename(keywords, "items", "prefixItems");
    rename(keywords, "additionalItems", "items");
  }
  const slots = keywords.get("prefixItems")?.value;
  if (Array.isArray(slots) && keywords.get("maxItems")?.value === slots.length) keywords.delete("items");
}

function respellBounds(keywords: Keywords): void {
  for (const [inclusive, exclusive, step] of [
    ["minimum", "exclusiveMinimum", 1],
    ["maximum", "exclusiveMaximum", -1],
  ] as const) {
    if (keywords.get(exclusive)?.value === true) rename(keywords, inclusive, exclusive);
    const bound = keywords.get(exclusive);
    if (keywords.get("type")?.value !== "integer" || keywords.has(inclusive)) continue;
    if (typeof bound?.value !== "number" || !Number.isInteger(bound.value)) continue;
    keywords.delete(exclusive);
    keywords.set(inclusive, { ...bound, value: bound.value + step });
  }
}

/** Afterwards `type` is a sorted list, `const` is an `enum`, and only `type` tells whether null is allowed. */
function respellTypes(keywords: Keywords): void {
  const constant = keywords.get("const");
  if (constant && sameValue(keywords.get("enum")?.value ?? [constant.value], [constant.value])) {
    keywords.delete("const");
    keywords.set("enum", { ...constant, value: [constant.value] });
  }
  const listed = keywords.get("enum");
  const values = Array.isArray(listed?.value) ? listed.value : undefined;
  const declared = keywords.get("type");
  const source = declared ?? listed;
  const names = declared ? [declared.value].flat() : values?.map(jsonTypeOf);
  if (!source || !names?.every((name) => typeof name === "string")) return;
  const types = new Set(names);
  if (keywords.get("nullable")?.value === true && keywords.delete("nullable")) types.add("null");
  if (listed && values) {
    keywords.set("enum", { ...listed, value: values.filter((value) => value !== null) });
    if (values.length === 1 && values[0] === null) keywords.delete("enum");
  }
  keywords.set("type", { ...source, value: [...types].sort() });
}

/** The keywords of one schema object, in the one spelling that we compare. */
export function keywordsOf({ value: schema, pointer }: Located<JsonObject>): Keywords {
  const keywords: Keywords = new Map();
  for (const keyword of Object.keys(schema).sort()) {
    const value = schema[keyword] ?? null;
    if (BOOKKEEPING.has(keyword) || SAYS_NOTHING.get(keyword)?.(value)) continue;
    const isOpen = keyword === "additionalProperties" && acceptsAll(value);
    keywords.set(keyword, { value: isOpen || value, pointer: pointerTo(pointer, keyword) });
  }
  if (!keywords.has("anyOf")) rename(keywords, "oneOf", "anyOf");
  respellPattern(keywords);
  respellTuple(keywords);
  respellBounds(keywords);
  respellTypes(keywords);
  return keywords;
}
