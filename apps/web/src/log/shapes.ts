import { SIGHT_KINDS } from "@mcp-trust/store/log";
import { z } from "zod";

const seal = z.object({
  entry: z.int().describe("Its place in the signed log, from 0"),
  salt: z.string(),
  late: z.boolean().describe("It is older than its entry, as is all from before the log"),
});

export const eventSealShape = seal.extend({
  facts: z.array(z.string()).describe("The fields of its kind that the entry covers"),
  forms: z
    .record(z.string(), z.array(z.string()))
    .describe(
      "For each field that may be published short, the digest of the whole and then of the short form",
    ),
});

export const logSizeShape = z
  .int()
  .optional()
  .describe("On a page that can still grow: it takes in every log entry below this one");

export const sightShape = z.object({
  at: z.iso.datetime(),
  kind: z.string().meta({ examples: [...SIGHT_KINDS] }),
  host: z.string(),
  endpointId: z.string().nullable(),
  url: z.string(),
  digest: z.string().describe("The whole SHA-256, of which a hash is the first 16 digits"),
  seal,
});
