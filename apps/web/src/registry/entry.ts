import { asString, clip } from "@mcp-trust/core";
import { namespaceMatches } from "@mcp-trust/sources";
import type { ListingWithRows } from "@mcp-trust/store/site";
import { z } from "zod";
import { indexRow } from "../feeds/endpoints.ts";
import { indexRowShape } from "../feeds/shapes.ts";
import { paths } from "../paths.ts";
import type { Site } from "../site.ts";

// The registry accepts entries that its own schema rejects, such as `repository: {}`. A strict client
// would fail a whole page over one, so a part that does not fit is left out.

const OFFICIAL = "io.modelcontextprotocol.registry/official";
export const TRUST = "org.mcp-trust-index/trust";

function ifValid<Shape extends z.ZodType>(shape: Shape) {
  return shape.optional().catch(undefined);
}

function validItems<Shape extends z.ZodType>(item: Shape) {
  const kept = (items: unknown[]) =>
    items.map((one) => item.safeParse(one).data).filter((one) => one !== undefined);
  return ifValid(z.array(z.unknown()).transform(kept));
}

const [text, flag] = [ifValid(z.string()), ifValid(z.boolean())];
const uri = z.url().regex(/^https?:\/\/(?:[\w.~:/?@!$&'()*+,;=#-]|%[\da-f]{2})+$/i);
const time = ifValid(z.iso.datetime({ offset: true }));

const input = z.looseObject({
  description: text,
  isRequired: flag,
  isSecret: flag,
  format: ifValid(z.enum(["string", "number", "boolean", "filepath"])),
  value: text,
  default: text,
  placeholder: text,
  choices: validItems(z.string()),
});
const variables = ifValid(z.record(z.string(), input));
const namedInput = input.extend({ name: z.string(), variables });
const argument = input
  .extend({ type: z.enum(["named", "positional"]), name: text, valueHint: text, isRepeated: flag, variables })
  .refine(
    ({ type, name, valueHint, value }) => (type === "named" ? name : (valueHint ?? value)) !== undefined,
  );
const remote = z.looseObject({
  type: z.enum(["streamable-http", "sse"]).catch("streamable-http"),
  url: z.string().regex(/^(?:https?:\/\/\S+|\{[a-zA-Z_]\w*\}\S*)$/),
  headers: validItems(namedInput),
  variables,
});
const softwarePackage = z.looseObject({
  registryType: z.string(),
  identifier: z.string(),
  transport: z.union([z.looseObject({ type: z.literal("stdio") }), remote]),
  registryBaseUrl: ifValid(uri),
  version: ifValid(z.string().regex(/^(?!latest$)./)),
  fileSha256: ifValid(z.string().regex(/^[a-f0-9]{64}$/)),
  runtimeHint: text,
  runtimeArguments: validItems(argument),
  packageArguments: validItems(argument),
  environmentVariables: validItems(namedInput),
});
const icon = z.object({
  src: uri.max(255),
  mimeType: ifValid(z.string().regex(/^image\/(?:png|jpe?g|svg\+xml|webp)$/)),
  sizes: validItems(z.string().regex(/^(?:\d+x\d+|any)$/)),
  theme: ifValid(z.enum(["light", "dark"])),
});
const line = z
  .string()
  .min(1)
  .transform((given) => ([...given].length > 100 ? clip(given, 100) : given));

const server = z.object({
  $schema: ifValid(uri),
  name: z
    .string()
    .max(200)
    .regex(/^[a-zA-Z0-9.-]+\/[\w.-]+$/),
  description: line.catch("No description"),
  title: ifValid(line),
  version: z.string().max(255).catch(""),
  repository: ifValid(z.object({ url: uri, source: z.string(), id: text, subfolder: text })),
  websiteUrl: ifValid(uri),
  icons: validItems(icon),
  packages: validItems(softwarePackage),
  remotes: validItems(remote),
  _meta: ifValid(
    z.object({ "io.modelcontextprotocol.registry/publisher-provided": ifValid(z.looseObject({})) }),
  ),
});

const official = z.object({
  statusMessage: ifValid(z.string().max(500)),
  statusChangedAt: time,
  publishedAt: time,
  updatedAt: time,
});

const trust = z.object({
  endpoints: z.array(indexRowShape.extend({ namespaceMatches: z.boolean(), reportUrl: z.string() })),
});

export const entryShape = z.object({
  server: z.looseObject({ name: z.string(), description: z.string(), version: z.string() }),
  _meta: z.looseObject({ [TRUST]: trust }),
});

export function versionOf({ entry }: ListingWithRows): string {
  return asString(entry.server.version) ?? "";
}

/** A listing as the registry's API gives it, with our grades. Null when its name is not a registry's. */
export function entryOf(
  { now, settings }: Site,
  listing: ListingWithRows,
): z.infer<typeof entryShape> | null {
  const { name, status, entry, rows } = listing;
  const read = server.safeParse(entry.server);
  if (!read.success) return null;
  const endpoints = rows.map((row) => ({
    ...indexRow(row, now),
    namespaceMatches: namespaceMatches(name, row.host),
    reportUrl: `${settings.publicUrl ?? ""}/trust/${paths.endpoint(row.id)}`,
  }));
  return {
    server: read.data,
    _meta: {
      [OFFICIAL]: { ...official.parse(entry.official), status, isLatest: true },
      [TRUST]: { endpoints },
    },
  };
}
