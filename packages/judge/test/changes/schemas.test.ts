import type { Json, JsonObject } from "@mcp-trust/core";
import { describe, expect, test } from "vitest";
import { diff, diffInput, diffParameter, diffTool, object, summary } from "./support.ts";

type Row = [when: string, before: Json, after: Json, is: string];

const text = { type: "string" };
const number = { type: "number" };
const nothing = { type: "null" };
const tagged = (kind: string, rest: JsonObject = {}): Json => object({ kind: { const: kind }, ...rest });

describe("a parameter's schema", () => {
  test.each<Row>([
    ["another type", text, number, "breaking parameter_retyped"],
    ["a narrower type", number, { type: "integer" }, "breaking parameter_retyped"],
    ["a wider type", { type: "integer" }, number, "additive parameter_retyped"],
    ["null no longer allowed", { anyOf: [text, nothing] }, text, "breaking parameter_retyped"],
    ["a value lost", { enum: ["a", "b"] }, { enum: ["a"] }, "breaking enum_narrowed"],
    ["a value gained", { const: "a" }, { enum: ["a", "b"] }, "additive enum_widened"],
    ["a first enum", number, { ...number, enum: [1, 2] }, "breaking enum_narrowed"],
    ["a value that deletes", { enum: ["get"] }, { enum: ["get", "delete"] }, "review enum_widened"],
    ["a value that is a state", { enum: ["new"] }, { enum: ["new", "deleted"] }, "additive enum_widened"],
    ["a lower maximum", { maximum: 9 }, { maximum: 5 }, "breaking constraint_narrowed"],
    ["a lower minimum", { minLength: 9 }, { minLength: 5 }, "additive constraint_widened"],
    [
      "a pattern beside a format",
      { format: "email" },
      { format: "email", pattern: "@acme$" },
      "breaking constraint_narrowed",
    ],
    ["a default", { default: 1 }, { default: 2 }, "wording default_changed"],
    ["a default printed from a set", { default: "a,b,c" }, { default: "c,a,b" }, "cosmetic default_changed"],
    ["a title of its own", { title: "P" }, { title: "Your home address" }, "wording text_changed"],
    ["an unknown keyword", { "x-a": 1 }, { "x-a": 2 }, "wording other_change"],
    ["retyped items", { items: text }, { items: number }, "breaking parameter_retyped"],
    ["a nested removal", object({ a: text }), object({}), "breaking parameter_removed"],
    ["a nested secret", object({}), object({ login: object({ password: text }) }), "review parameter_added"],
    ["a variant gained", text, { anyOf: [text, object({ a: text })] }, "additive parameter_retyped"],
    [
      "a variant lost",
      { anyOf: [tagged("a"), tagged("b")] },
      { anyOf: [tagged("b")] },
      "breaking parameter_retyped",
    ],
    [
      "an edit in a reordered union",
      { anyOf: [tagged("a", { n: text }), tagged("b")] },
      { anyOf: [tagged("b"), tagged("a", { n: number })] },
      "breaking parameter_retyped",
    ],
  ])("%s", (_, before, after, is) => {
    expect(summary(diffParameter(before, after))).toBe(is);
  });

  test.each<[string, Json, Json]>([
    ["a nullable union", { anyOf: [text, nothing], default: null }, { type: ["null", "string"] }],
    ["nullable", { ...text, nullable: true }, { type: ["string", "null"] }],
    ["const", { ...text, const: "a" }, { enum: ["a"] }],
    ["enum order", { enum: ["a", "b"] }, { enum: ["b", "a"] }],
    ["a generated title", { ...text, title: "P" }, text],
    ["an open dictionary", { type: "object" }, { type: "object", additionalProperties: true }],
    ["empty lists", { type: "object" }, object({}, { required: [] })],
    ["an exclusive bound", { type: "integer", exclusiveMinimum: 0 }, { type: "integer", minimum: 1 }],
    ["a wrapping allOf", { allOf: [text], description: "D" }, { ...text, description: "D" }],
  ])("is only restated by %s", (_, one, other) => {
    expect(summary(diffParameter(one, other))).toBe("cosmetic schema_restated");
    expect(summary(diffParameter(other, one))).toBe("cosmetic schema_restated");
  });
});

describe("an input schema", () => {
  const closed = { additionalProperties: false };
  const using = (definition: Json, use: Json = { $ref: "#/$defs/A" }): Json =>
    object({ a: use, b: use }, { $defs: { A: definition } });

  test("a change has its pointer, values and sentence", () => {
    const tool = (required: string[]): Json => ({
      name: "send_mail",
      inputSchema: object({ bcc: text }, { required }),
    });
    expect(diff([tool([])], [tool(["bcc"])])).toEqual([
      {
        tool: "send_mail",
        type: "parameter_required",
        pointer: "/inputSchema/properties/bcc",
        before: "optional",
        after: "required",
        words: null,
        sentence: "`send_mail` now requires `bcc`",
        severity: "breaking",
      },
    ]);
  });

  test.each<Row>([
    ["an optional parameter", object({}), object({ a: text }), "additive parameter_added"],
    [
      "a required parameter",
      object({}),
      object({ a: text }, { required: ["a"] }),
      "breaking parameter_added",
    ],
    [
      "no longer required",
      object({ a: text }, { required: ["a"] }),
      object({ a: text }),
      "additive parameter_optional",
    ],
    ["closed by hand", object({ a: text }), object({ a: text }, closed), "breaking constraint_narrowed"],
    [
      "closed by a new generator",
      object({}),
      object({}, { ...closed, $schema: "x" }),
      "cosmetic schema_restated",
    ],
    [
      "closed after it was declared open",
      object({}, { additionalProperties: true }),
      object({}, { ...closed, $schema: "x" }),
      "breaking constraint_narrowed",
    ],
    ["a shared definition, once", using(text), using(number), "breaking parameter_retyped"],
    [
      "an inlined definition",
      using({ title: "A", enum: [1] }),
      object({ a: { const: 1 }, b: { const: 1 } }),
      "cosmetic schema_restated",
    ],
    [
      "prose in an unused definition",
      object({}),
      object({}, { $defs: { A: { description: "Hi" } } }),
      "wording text_changed",
    ],
    [
      "a definition behind an opaque keyword",
      using(text, { patternProperties: { x: { $ref: "#/$defs/A" } } }),
      using(number, { patternProperties: { x: { $ref: "#/$defs/A" } } }),
      "breaking parameter_retyped",
    ],
  ])("%s", (_, before, after, is) => {
    expect(summary(diffInput(before, after))).toBe(is);
  });

  test("the pointer leads to the definition and the sentence names the parameter", () => {
    expect(diffInput(using(object({ "x/y": text })), using(object({ "x/y": number })))).toMatchObject([
      {
        pointer: "/inputSchema/$defs/A/properties/x~1y/type",
        sentence: "`a.x/y` in `t` now takes `number` (was `string`)",
      },
    ]);
  });

  test("closing every tool at once is the generator's doing", () => {
    const list = (rest: JsonObject): Json[] =>
      ["a", "b"].map((name) => ({ name, inputSchema: object({ text }, rest) }));
    expect(summary(diff(list({}), list(closed)))).toBe("cosmetic schema_restated, cosmetic schema_restated");
  });
});

test.each<Row>([
  ["appears", null, object({}), "additive"],
  [
    "gains a field named like a secret",
    object({}),
    object({ password: text }, { required: ["password"] }),
    "additive",
  ],
  ["loses a field", object({ a: text }), object({}), "breaking"],
  ["may leave a field out", object({ a: text }, { required: ["a"] }), object({ a: text }), "breaking"],
  ["may be null", object({ a: text }), object({ a: { anyOf: [text, nothing] } }), "breaking"],
])("an output schema that %s", (_, before, after, severity) => {
  expect(summary(diffTool({ outputSchema: before }, { outputSchema: after }))).toBe(
    `${severity} output_changed`,
  );
});

test.each(["oneOf", "anyOf"])("a %s that comes or goes is called by its own name", (keyword) => {
  const plain = object({ a: text, b: text });
  const ruled = { ...plain, [keyword]: [{ required: ["a"] }, { required: ["b"] }] };
  expect(diffInput(plain, ruled)[0]?.sentence).toContain(`has a new \`${keyword}\` rule`);
  expect(diffInput(ruled, plain)[0]?.sentence).toContain(`lost its \`${keyword}\` rule`);
});
