import type { Json, JsonObject } from "@mcp-trust/core";
import { canonical, hashMetadata, hashTools, toolsByName } from "@mcp-trust/drift";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Change, cardChanges, SEVERITIES, toolChanges } from "../../src/changes/index.ts";
import { metadataChanges } from "../../src/changes/tools/metadata.ts";
import { diff, diffInput, object, summary } from "./support.ts";

const RUNS = { seed: 1, numRuns: 1500 };

/** Few keys and few values, so that two samples are often nearly the same and keywords are misused. */
function junk(keys: string): fc.Arbitrary<JsonObject> {
  const key = fc.constantFrom("__proto__", "constructor", "a", ...keys.split(/\s+/));
  const leaf = fc.constantFrom<Json>(
    null,
    true,
    false,
    0,
    1,
    Infinity,
    "",
    "a",
    "a b",
    "string",
    "#",
    "#/$defs/a",
    "\0\ud800`",
  );
  return fc.letrec<{ value: Json; object: JsonObject }>((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, leaf, fc.array(tie("value"), { maxLength: 2 }), tie("object")),
    object: fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  })).object;
}

function expectWellFormed(changes: Change[]): void {
  const ranks = changes.map((change) => SEVERITIES.indexOf(change.severity));
  expect(ranks).toEqual(ranks.toSorted());
  for (const { sentence, pointer } of changes) {
    expect(sentence).toMatch(/^[^\p{Cc}\p{Cs}]{1,500}$/u);
    expect(sentence.split("`").length % 2).toBe(1);
    expect(pointer).toMatch(/^(\/|$)/);
  }
}

test("exactly the tools whose hashes differ have changes", () => {
  const schema = junk(`type enum const properties required items anyOf oneOf allOf $ref $defs default title
    description minimum additionalProperties prefixItems pattern`);
  const tool = fc.record(
    {
      name: fc.constantFrom<Json>("a", "__proto__", "", 7),
      title: fc.constantFrom<Json>("", "a", null, Infinity, []),
      inputSchema: schema,
      outputSchema: schema,
      annotations: fc.oneof(junk("readOnlyHint destructiveHint title"), fc.constant("a")),
    },
    { requiredKeys: [] },
  );
  const list = fc.array(fc.oneof({ arbitrary: tool, weight: 9 }, fc.constantFrom(null, 1, "", [])), {
    maxLength: 2,
  });
  const property = fc.property(list, list, list, (shared, gone, come) => {
    const [before, after] = [
      hashTools([...shared, ...gone] as Json[]),
      hashTools([...come, ...shared] as Json[]),
    ];
    const changes = toolChanges(before, after);
    const [old, next] = [toolsByName(before), toolsByName(after)];
    const differing = [...old.keys(), ...next.keys()].filter(
      (name) =>
        `${old.get(name)?.map(({ digest }) => digest)}` !== `${next.get(name)?.map(({ digest }) => digest)}`,
    );
    expect(changes.length === 0).toBe(before.digest === after.digest);
    expect(new Set(changes.map((change) => change.tool))).toEqual(new Set(differing));
    expectWellFormed(changes);
  });
  fc.assert(property, RUNS);
});

test("metadata has changes exactly when its hash differs", () => {
  const fields = junk(
    "toString ui visibility resourceUri ui/resourceUri taskSupport src extensions listChanged",
  );
  const tool = fc.record(
    { _meta: fields, execution: fields, icons: fc.array(fields, { maxLength: 1 }) },
    { requiredKeys: [] },
  );
  const offer = fc.tuple(tool, fields).map(([rest, capabilities]) => {
    const tools = [{ name: "a", ...rest }];
    return { list: hashTools(tools), metadata: hashMetadata(tools, capabilities).value };
  });
  const property = fc.property(offer, offer, (before, after) => {
    const changes = metadataChanges(before, after);
    expect(changes.length === 0).toBe(canonical(before.metadata) === canonical(after.metadata));
    expectWellFormed(changes);
  });
  fc.assert(property, RUNS);
});

test("a card has changes exactly when its canonical text differs", () => {
  const card = junk(`url supportedInterfaces additionalInterfaces skills id security securitySchemes schemes
    authentication capabilities signatures defaultInputModes version apiKeySecurityScheme`);
  const property = fc.property(card, card, (before, edit) => {
    const after = { ...before, ...edit };
    const changes = cardChanges(before, after);
    expect(changes.length === 0).toBe(canonical(before) === canonical(after));
    expectWellFormed(changes);
  });
  fc.assert(property, RUNS);
});

describe("schemas built to be expensive", () => {
  const many = (count: number, entry: (index: number) => [string, Json]): JsonObject =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
  const to = (index: number): Json => ({ $ref: `#/$defs/d${index}` });
  const chain = (length: number, link: (next: Json) => Json, end: Json): Json => ({
    $ref: "#/$defs/d0",
    $defs: many(length + 1, (index) => [`d${index}`, index < length ? link(to(index + 1)) : end]),
  });
  const fork = (next: Json): Json => object({ left: next, right: next });

  test("a reference bomb is compared to its end", () => {
    const changes = diffInput(chain(5000, fork, { type: "string" }), chain(5000, fork, { type: "number" }));
    expect(summary(changes)).toBe("breaking parameter_retyped");
  });

  test.each<[string, Json, Json]>([
    ["cycles of different lengths", chain(200, fork, to(0)), chain(201, fork, to(0))],
    ["an endless alias", chain(5000, (next) => next, { type: "string" }), chain(5000, (next) => next, {})],
    ["a union bomb", chain(60, (next) => ({ anyOf: [next, next] }), { minimum: 1 }), {}],
  ])("%s is handed to a person", (_, before, after) => {
    expect(diffInput(before, after)[0]).toMatchObject({ type: "other_change", severity: "review" });
  });

  test.each<[string, (properties: JsonObject) => Json]>([
    ["property", (properties) => ({ inputSchema: object({ ["k".repeat(50_000)]: object(properties) }) })],
    ["tool", (properties) => ({ name: "k".repeat(50_000), inputSchema: object(properties) })],
  ])("a huge %s name is not repeated for each change below it", (_, tool) => {
    const after = tool(many(2000, (index) => [`p${index}`, {}]));
    expect(JSON.stringify(diff([tool({})], [after])).length).toBeLessThan(25 * JSON.stringify(after).length);
  });

  test("thousands of namesakes give one change each", () => {
    const list = (word: string): Json[] =>
      Array.from({ length: 3000 }, (_, index) => ({ name: "t", title: word + index }));
    expect(diff(list("a"), list("b"))).toHaveLength(3000);
  });
});
