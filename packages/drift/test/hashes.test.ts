import type { Json, JsonObject } from "@mcp-trust/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonical, hashTools, hashValue, shortHash } from "../src/index.ts";

const RUNS = { seed: 1, numRuns: 200 };
const digestOf = (...tools: Json[]): string => hashTools(tools).digest;

function withKeysReversed(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withKeysReversed);
  const members = Object.entries(value).map(([key, item]) => [key, withKeysReversed(item)]);
  return Object.fromEntries(members.reverse());
}

describe("canonical form", () => {
  test("matches the RFC 8785 vector", () => {
    const { text, digest } = hashValue(
      JSON.parse('{"b":1.0,"10":1e-7,"2":-0.0,"é":"ü","a":9007199254740993}'),
    );
    expect(text).toBe('{"10":1e-7,"2":0,"a":9007199254740992,"b":1,"é":"ü"}');
    expect(shortHash(digest)).toBe("c4d907e5a49e0a1f");
  });

  test.each([
    ["a lone surrogate", '"\\ud800"', '"\\ud800"'],
    ["infinities", "[1e999,-1e999]", "[null,null]"],
    ["keys by UTF-16 unit", '{"\ufb33":1,"😀":2}', '{"😀":2,"\ufb33":1}'],
    ["a key named __proto__", '{"__proto__":{"a":1}}', '{"__proto__":{"a":1}}'],
  ])("writes %s", (_, json, text) => {
    expect(canonical(JSON.parse(json))).toBe(text);
  });

  test("keeps lone surrogates apart, which UTF-8 would not", () => {
    expect(new Set(["\ud800", "\ud801", "\ufffd"].map((text) => hashValue(text).digest)).size).toBe(3);
  });
});

describe("the hash of a tool list", () => {
  const tool = fc.record({
    name: fc.string(),
    description: fc.string({ unit: "binary" }),
    inputSchema: fc.record({ default: fc.jsonValue({ maxDepth: 2 }), required: fc.array(fc.string()) }),
  });
  const tools = fc.array(tool, { minLength: 1, maxLength: 4 });

  test("matches the vector of recipe 1", () => {
    const inputSchema = { type: "object", required: ["y", "x"], default: null };
    expect(shortHash(digestOf({ name: "b", title: null, inputSchema }, { name: "a" }))).toBe(
      "a32b8f03813a6c0e",
    );
  });

  test("ignores key order and JSON whitespace", () => {
    const property = fc.property(tools, (list) => {
      const respaced = JSON.parse(JSON.stringify(withKeysReversed(list as Json), null, "\t"));
      expect(digestOf(...respaced)).toBe(digestOf(...(list as Json[])));
    });
    fc.assert(property, RUNS);
  });

  test("ignores a tool order that varies per call and a `required` order that varies per process", () => {
    const property = fc.property(tools, (list) => {
      const reordered = list.toReversed().map(({ inputSchema, ...rest }) => ({
        ...rest,
        inputSchema: { ...inputSchema, required: inputSchema.required.toReversed() },
      }));
      expect(digestOf(...(reordered as Json[]))).toBe(digestOf(...(list as Json[])));
    });
    fc.assert(property, RUNS);
  });

  test("changes with any edit of a hashed field", () => {
    const field = fc.constantFrom(
      "name",
      "title",
      "description",
      "inputSchema",
      "outputSchema",
      "annotations",
    );
    const property = fc.property(tools, field, (list, key) => {
      const [first = {}, ...rest] = list as JsonObject[];
      const old = first[key];
      const edited = { ...first, [key]: typeof old === "string" ? `${old} ` : { was: old ?? null } };
      expect(digestOf(edited, ...rest)).not.toBe(digestOf(first, ...rest));
    });
    fc.assert(property, RUNS);
  });

  test.each<[string, Json[], Json[], boolean]>([
    ["unhashed fields", [{ name: "a" }], [{ name: "a", icons: [], _meta: { v: 1 }, execution: {} }], true],
    ["a null field", [{ name: "a" }], [{ name: "a", description: null }], true],
    ["a deeper null", [{ inputSchema: {} }], [{ inputSchema: { default: null } }], false],
    ["enum order", [{ inputSchema: { enum: [1, 2] } }], [{ inputSchema: { enum: [2, 1] } }], false],
    ["a repeated tool", [{ name: "a" }], [{ name: "a" }, { name: "a" }], false],
    ["an entry that is no object", [1], [2], false],
  ])("with %s", (_, before, after, isSame) => {
    expect(digestOf(...before) === digestOf(...after)).toBe(isSame);
  });
});
