import type { Json } from "@mcp-trust/core";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as ServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer as ServerV2 } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { z as zod4 } from "zod";
import { z as zod3 } from "zod/v3";
import { diff, summary } from "./support.ts";

type Zod = typeof zod4;

function parameters(z: Zod, maxPage: number) {
  const address = z.object({ city: z.string() });
  const tree: zod4.ZodType = z.lazy(() => z.object({ children: z.array(tree) }));
  const shared = z.string().describe("A shared text");
  return {
    count: z.number().int(),
    page: z.number().int().positive().max(maxPage),
    note: z.string().min(1).nullish().describe("A note"),
    home: address.nullable(),
    work: address.describe("Where they work"),
    first: shared,
    second: shared.optional().describe("Another text"),
    literal: z.literal("x"),
    literals: z.union([z.literal("a"), z.literal("b")]),
    choice: z.enum(["a", "b"]).nullable(),
    either: z.union([z.string(), z.number()]),
    scores: z.record(z.string(), z.number()),
    anything: z.record(z.string(), z.any()),
    email: z.string().email(),
    uuid: z.string().uuid(),
    at: z.string().datetime(),
    day: z.string().date(),
    time: z.string().time(),
    period: z.string().duration(),
    blob: z.string().base64(),
    prefixed: z.string().startsWith("a-"),
    suffixed: z.string().endsWith(".md"),
    limit: z.number().default(3),
    pair: z.tuple([z.string(), z.number()]),
    shape: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("dot") }),
      z.object({ kind: z.literal("circle"), radius: z.number() }),
    ]),
    open: z.object({}).passthrough(),
    both: z.intersection(z.object({ a: z.string() }), z.object({ b: z.string() })),
    tree,
  };
}

const GENERATORS = {
  "1.x with zod 3": [ServerV1, zod3],
  "1.x with zod 4": [ServerV1, zod4],
  "2.x with zod 4": [ServerV2, zod4],
};
type Generator = keyof typeof GENERATORS;

async function toolsFrom(generator: Generator, maxPage = 9): Promise<Json[]> {
  const [Server, z] = GENERATORS[generator] as [typeof ServerV1, Zod];
  const server = new Server({ name: "sample", version: "1" });
  const inputSchema = z.object(parameters(z, maxPage));
  const outputSchema = z.object({ total: z.number().int(), unit: z.string().default("m") });
  server.registerTool("sample", { inputSchema, outputSchema }, () => ({ content: [] }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await server.connect(far);
  await client.connect(near);
  const { tools } = await client.listTools();
  await client.close();
  return tools as Json[];
}

describe.each<[Generator, Generator]>([
  ["1.x with zod 3", "1.x with zod 4"],
  ["1.x with zod 3", "2.x with zod 4"],
  ["1.x with zod 4", "2.x with zod 4"],
  ["2.x with zod 4", "1.x with zod 3"],
])("from SDK %s to %s", (from, to) => {
  test("the same tools are only restated", async () => {
    const changes = diff(await toolsFrom(from), await toolsFrom(to));
    expect(changes.map((change) => change.sentence)).toEqual([
      "`sample` restates its input schema with the same meaning",
      "`sample` restates its output schema with the same meaning",
    ]);
  });

  test("a real change beside the restatement shows", async () => {
    const changes = diff(await toolsFrom(from), await toolsFrom(to, 5));
    expect(summary(changes)).toBe("breaking constraint_narrowed, cosmetic schema_restated");
  });
});
