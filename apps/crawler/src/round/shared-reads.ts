import type { CatalogSearch, Fetched } from "@mcp-trust/card";
import type { Json } from "@mcp-trust/core";
import { z } from "zod";

const leak = z.object({ pointer: z.string(), kind: z.string() });

/** Only an answer is shared, never a silence. */
const document: z.ZodType<Fetched> = z.object({
  url: z.string(),
  status: z.number(),
  headers: z.record(z.string(), z.string()),
  tls: z.string().nullable(),
  isFiltered: z.boolean(),
  body: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("json"), value: z.custom<Json>(), leaks: z.array(leak) }),
    z.object({ kind: z.literal("malformed"), problem: z.string() }),
    z.object({ kind: z.enum(["page", "none"]) }),
  ]),
});

const catalogSearch: z.ZodType<CatalogSearch> = z.object({
  places: z.array(
    z.object({ url: z.string(), route: z.enum(["link_header", "link_element", "well_known"]) }),
  ),
  misses: z.array(z.object({ url: z.string(), why: z.string(), isSure: z.boolean(), kind: z.number() })),
});

/** Undefined for a row of any other shape, such as another version of ours wrote. It is then fetched again. */
export function parseSharedRead(key: URL, kept: unknown): object | undefined {
  return (key.hash === "#document" ? document : catalogSearch).safeParse(kept).data;
}
