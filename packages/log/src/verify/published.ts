// The published shapes, as far as a verifier relies on them. Digests are taken of the JSON as it came.
import { isObject, type JsonObject } from "@mcp-trust/core";
import { z } from "zod";
import type { FoundLog } from "./files.ts";

const seal = z.object({ entry: z.int().nonnegative(), salt: z.hex(), late: z.boolean() });
const eventSeal = seal.extend({
  facts: z.array(z.string()),
  forms: z.record(z.string(), z.array(z.string())),
});

export const sightShape = z.object({ at: z.iso.datetime(), seal });

export const eventShape = z.object({
  id: z.int(),
  at: z.iso.datetime(),
  correctedFrom: z.iso.datetime().optional(),
  kind: z.string(),
  abridged: z.boolean().optional(),
  omitted: z.record(z.string(), z.int()).default({}),
  seal: eventSeal.nullish(),
});
export type PublishedEvent = z.infer<typeof eventShape>;

const objectShape = z.custom<JsonObject>(isObject);

export const pageShape = z.object({
  generatedAt: z.iso.datetime(),
  logSize: z.int().nonnegative().optional(),
  older: z.string().nullish(),
  events: z.array(objectShape).optional(),
  sights: z.array(objectShape).optional(),
});

/** With no limit on nesting, since a diff holds a server's JSON some levels down. */
export function parsed<Shape extends z.ZodType>(shape: Shape, path: string, bytes: Buffer): z.output<Shape> {
  try {
    return shape.parse(JSON.parse(bytes.toString()));
  } catch {
    throw new Error(`${path} is not the JSON that an index writes`);
  }
}

/** Null when it has gone. */
export async function ownFileOf(log: FoundLog, id: number): Promise<JsonObject | null> {
  const path = `api/events/${id}.json`;
  const bytes = (await log.read(path))?.bytes;
  return bytes ? parsed(objectShape, path, bytes) : null;
}
