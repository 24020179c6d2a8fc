import { isObject, type Json } from "@mcp-trust/core";

// The official meta-schemas as a table. A general validator takes longer to load than a whole check
// may take, and compares the items of an array pairwise, which a hostile schema could exploit.

/** Oldest first. */
const DIALECTS = ["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"] as const;
export type SchemaDialect = (typeof DIALECTS)[number];

/** Undefined for a `$schema` that we do not know. */
export function dialectNamed(uri: string): SchemaDialect | undefined {
  const name = /^https?:\/\/json-schema\.org\/(?:draft\/)?([\w-]+)\/schema#?$/.exec(uri)?.[1];
  return DIALECTS.find((dialect) => dialect === name);
}

export interface Keyword {
  wanted: string;
  accepts(value: Json): boolean;
  /** Where its value holds schemas: itself or each item, or each member. */
  holds?: "schemas" | "members";
}

const TYPES = new Set<Json>(["array", "boolean", "integer", "null", "number", "object", "string"]);

const isText = (value: Json): boolean => typeof value === "string";
const isFlag = (value: Json): boolean => typeof value === "boolean";
const isSchema = (value: Json): boolean => isObject(value) || isFlag(value);
const isListOf = (value: Json, fits: (item: Json) => boolean, least = 0): boolean =>
  Array.isArray(value) && value.length >= least && value.every(fits);
const isSetOf = (value: Json, fits: (item: Json) => boolean, least = 0): boolean =>
  Array.isArray(value) && isListOf(value, fits, least) && new Set(value).size === value.length;
const isMapOf = (value: Json, fits: (item: Json) => boolean): boolean =>
  isObject(value) && Object.values(value).every(fits);

const keyword = (wanted: string, accepts: Keyword["accepts"], holds?: Keyword["holds"]): Keyword => ({
  wanted,
  accepts,
  holds,
});

const text = keyword("a string", isText);
const flag = keyword("true or false", isFlag);
const number = keyword("a number", (value) => typeof value === "number");
const positive = keyword("a number over 0", (value) => typeof value === "number" && value > 0);
const count = keyword(
  "a whole number of 0 or more",
  (value) => Number.isInteger(value) && Number(value) >= 0,
);
const list = keyword("an array", Array.isArray);
const names = keyword("an array of distinct strings", (value) => isSetOf(value, isText));
const someNames = keyword("an array of distinct strings, not empty", (value) => isSetOf(value, isText, 1));
const type = keyword(
  "a JSON type such as string, or an array of them",
  (value) => TYPES.has(value) || isSetOf(value, (item) => TYPES.has(item), 1),
);
const anchor = keyword(
  "a plain name",
  (value) => typeof value === "string" && /^[A-Za-z_][\w.:-]*$/.test(value),
);
const baseUri = keyword(
  "a URI with no fragment",
  (value) => typeof value === "string" && /^[^#]*#?$/.test(value),
);
const nameLists = keyword("an object of string arrays", (value) => isMapOf(value, names.accepts));
const dependencies = keyword(
  "an object of schemas or string arrays",
  (value) => isMapOf(value, (item) => isSchema(item) || names.accepts(item)),
  "members",
);

function keywordsOf(dialect: SchemaDialect): Map<string, Keyword> {
  const since = (first: SchemaDialect): boolean => DIALECTS.indexOf(dialect) >= DIALECTS.indexOf(first);
  const fits = since("draft-06") ? isSchema : isObject;
  const schema = keyword("a schema", fits, "schemas");
  const schemas = keyword("an array of schemas, not empty", (value) => isListOf(value, fits, 1), "schemas");
  const members = keyword("an object of schemas", (value) => isMapOf(value, fits), "members");
  const either = keyword(
    "a schema or an array of them",
    (one) => fits(one) || schemas.accepts(one),
    "schemas",
  );
  const rows: [applies: boolean, names: string, Keyword][] = [
    [true, "$schema $ref title description format pattern", text],
    [true, "type", type],
    [true, "enum", list],
    [true, "minimum maximum", number],
    [true, "multipleOf", positive],
    [true, "minLength maxLength minItems maxItems minProperties maxProperties", count],
    [true, "uniqueItems", flag],
    [true, "properties patternProperties definitions", members],
    [true, "dependencies", dependencies],
    [true, "allOf anyOf oneOf", schemas],
    [true, "not", schema],
    [true, "additionalProperties", { ...schema, accepts: isSchema }],
    [!since("2020-12"), "additionalItems", { ...schema, accepts: isSchema }],
    [true, "items", since("2020-12") ? schema : either],
    [true, "required", since("draft-06") ? names : someNames],
    [true, "exclusiveMinimum exclusiveMaximum", since("draft-06") ? number : flag],
    [since("draft-06"), "$id", since("2019-09") ? baseUri : text],
    [since("draft-06"), "examples", list],
    [since("draft-06"), "contains propertyNames", schema],
    [since("draft-07"), "if then else", schema],
    [since("draft-07"), "$comment contentEncoding contentMediaType", text],
    [since("draft-07"), "readOnly writeOnly", flag],
    [since("2019-09"), "$defs dependentSchemas", members],
    [since("2019-09"), "unevaluatedItems unevaluatedProperties contentSchema", schema],
    [since("2019-09"), "minContains maxContains", count],
    [since("2019-09"), "dependentRequired", nameLists],
    [since("2019-09"), "deprecated", flag],
    [since("2019-09"), "$anchor", anchor],
    [since("2020-12"), "$dynamicAnchor", anchor],
    [since("2020-12"), "$dynamicRef", text],
    [since("2020-12"), "prefixItems", schemas],
  ];
  return new Map(
    rows.flatMap(([applies, words, rule]) =>
      applies ? words.split(" ").map((word) => [word, rule] as const) : [],
    ),
  );
}

export const KEYWORDS = Object.fromEntries(
  DIALECTS.map((dialect) => [dialect, keywordsOf(dialect)]),
) as Record<SchemaDialect, Map<string, Keyword>>;
