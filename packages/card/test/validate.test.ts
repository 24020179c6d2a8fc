import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SCHEMA_URL, validateCard } from "../src/index.ts";

const FOLDER = new URL("../../../../shared/schemas/server-card/", import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, FOLDER), "utf8"));

const input = {
  description: "d",
  default: "a",
  placeholder: "p",
  value: "v",
  choices: ["a"],
  format: "number",
};
const variables = { tenant: { ...input, isRequired: true, isSecret: false } };
const FULL = {
  $schema: SCHEMA_URL,
  name: "com.example/tides",
  version: "1.0.0",
  description: "Tide tables.",
  title: "Tides",
  websiteUrl: "https://example.com/",
  _meta: { a: null },
  repository: { url: "https://example.com/r", source: "github", subfolder: "s", id: "1" },
  icons: [{ src: "data:image/png;base64,AA==", mimeType: "image/png", sizes: ["48x48"], theme: "dark" }],
  remotes: [
    {
      type: "sse",
      url: "https://{tenant}.example.com/sse",
      supportedProtocolVersions: ["2025-11-25"],
      variables,
      headers: [{ name: "X-A", ...variables.tenant, variables }],
    },
  ],
};

test.each([
  [{}, null],
  [{ description: "🌊".repeat(100) }, null],
  [{ version: "^1.2.3" }, null],
  [{ description: "🌊".repeat(101) }, "/description must have 1 to 100 characters"],
  [{ websiteUrl: "https://example.com/a b" }, "/websiteUrl must be an absolute URI"],
  [{ repository: {} }, "/repository/url is missing; /repository/source is missing"],
  [
    { remotes: [{ ...FULL.remotes[0], extensionsInfo: { "a/b": [] } }] },
    "/remotes/0/extensionsInfo/a~1b must be an object",
  ],
])("%#: %j", (change, said) => {
  expect(validateCard({ ...FULL, ...change })).toBe(said);
});

function pathsIn(value, path = []) {
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return members.flatMap(([key, item]) => [[...path, key], ...pathsIn(item, [...path, key])]);
}

const URI_PIECES = [
  ..."/:@?#[]%. {}é\\\n-_~+|^",
  "//",
  "::1",
  "v1.a",
  "%41",
  "%4",
  "80",
  "a",
  "[::1]",
  "[1.2]",
];
const uriLike = fc
  .tuple(
    fc.constantFrom("https://", "a:", "urn:", "http:/", "1a:", "", "{base}", "{1}"),
    fc.array(fc.constantFrom(...URI_PIECES), { maxLength: 6 }),
  )
  .map(([start, pieces]) => start + pieces.join(""));
const atLimits = fc
  .tuple(
    fc.constantFrom("", "a/"),
    fc.constantFrom("a", "🌊"),
    fc.constantFrom(0, 1, 98, 99, 100, 101, 198, 199, 255, 256),
  )
  .map(([start, char, count]) => start + char.repeat(count));
const words = fc.constantFrom(
  "sse",
  "streamable-http",
  "stdio",
  "light",
  "filepath",
  "a/b/c",
  "a_b/c",
  `${SCHEMA_URL}\n`,
);
const anything = fc.oneof(fc.constant(undefined), fc.jsonValue({ maxDepth: 2 }), uriLike, atLimits, words);

function mutated(edits) {
  const card = JSON.parse(JSON.stringify(FULL));
  for (const [path, value] of edits) {
    const owner = path.slice(0, -1).reduce((inside, key) => inside?.[key], card);
    if (typeof owner === "object" && owner !== null) owner[path.at(-1)] = value;
  }
  return JSON.parse(JSON.stringify(card));
}

describe.skipIf(!existsSync(FOLDER))("against the official schema", () => {
  function oracle() {
    const ajv = addFormats(new Ajv2020({ strict: false }));
    return ajv.addSchema(read("schema.json"), "card").getSchema("card#/$defs/ServerCard");
  }

  test("its examples get the verdict of their folder", () => {
    for (const folder of ["valid", "invalid"]) {
      for (const name of readdirSync(new URL(`examples/${folder}`, FOLDER))) {
        expect(validateCard(read(`examples/${folder}/${name}`)) === null, name).toBe(folder === "valid");
      }
    }
  });

  test.each([
    [
      "mutated cards",
      fc.array(fc.tuple(fc.constantFrom(...pathsIn(FULL)), anything), { minLength: 1, maxLength: 2 }),
    ],
    ["URIs", uriLike.map((text) => [[["websiteUrl"], text]])],
    ["remote URLs", uriLike.map((text) => [[["remotes", 0, "url"], text]])],
  ])("we agree on 10,000 %s", (_, edits) => {
    const accepts = oracle();
    const cards = fc.sample(edits, { seed: 2127, numRuns: 10_000 }).map(mutated);
    expect(cards.filter((card) => accepts(card) !== (validateCard(card) === null)).slice(0, 3)).toEqual([]);
    const valid = cards.filter((card) => accepts(card)).length;
    expect(Math.min(valid, cards.length - valid)).toBeGreaterThan(1000);
  });
});
