import { asArray, asObject, isObject, type Json, type JsonObject } from "@mcp-trust/core";

// The `Tool` of the official schemas, by protocol version.

type Expectation = [holds: boolean, otherwise: string];

const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

const isText = (value: Json | undefined): boolean => typeof value === "string";
const isTexts = (value: Json): boolean => Array.isArray(value) && value.every(isText);
const optional = (value: Json | undefined, fits: (value: Json) => boolean): boolean =>
  value === undefined || fits(value);
const oneOf =
  (...allowed: Json[]) =>
  (value: Json): boolean =>
    allowed.includes(value);

export function isModern(protocolVersion: string | null): boolean {
  return protocolVersion !== null && protocolVersion >= "2026-07-28";
}

function isIcon(icon: Json): boolean {
  const { src, mimeType, sizes, theme } = asObject(icon);
  return (
    isText(src) &&
    optional(mimeType, isText) &&
    optional(sizes, isTexts) &&
    optional(theme, oneOf("dark", "light"))
  );
}

function objectSchema(field: string, { type, properties, required }: JsonObject): Expectation[] {
  const holdsObjects = (value: Json): boolean => isObject(value) && Object.values(value).every(isObject);
  return [
    [type === "object", `${field}.type must be "object"`],
    [optional(properties, holdsObjects), `${field}.properties must be an object of schema objects`],
    [optional(required, isTexts), `${field}.required must be an array of strings`],
  ];
}

/**
 * The first thing for which the official schema rejects a tool. With no version given, 2025-11-25.
 * Like the SDKs, it takes the schema's `format` for a note, not a test.
 */
export function shapeFault(tool: Json, protocolVersion: string | null): string | null {
  if (!isObject(tool)) return "the entry is not an object";
  const since = (version: string): boolean => (protocolVersion ?? "2025-11-25") >= version;
  const modern = isModern(protocolVersion);
  const { inputSchema, outputSchema, annotations, icons, execution } = tool;
  const hints = asObject(annotations);
  const from = (version: string, ...expectations: Expectation[]): Expectation[] =>
    since(version) ? expectations : [];
  const expectations: Expectation[] = [
    [isText(tool.name), "name must be a string"],
    [isObject(inputSchema), "inputSchema must be an object"],
    ...objectSchema("inputSchema", asObject(inputSchema)).slice(0, modern ? 1 : undefined),
    [optional(tool.description, isText), "description must be a string, or left out"],
    ...from(
      "2025-03-26",
      [optional(annotations, isObject), "annotations must be an object, or left out"],
      [optional(hints.title, isText), "annotations.title must be a string"],
      ...HINTS.map(
        (hint): Expectation => [
          optional(hints[hint], oneOf(true, false)),
          `annotations.${hint} must be true or false`,
        ],
      ),
    ),
    ...from(
      "2025-06-18",
      [optional(tool.title, isText), "title must be a string, or left out"],
      [optional(tool._meta, isObject), "_meta must be an object, or left out"],
      [optional(outputSchema, isObject), "outputSchema must be an object, or left out"],
      ...(isObject(outputSchema) && !modern ? objectSchema("outputSchema", outputSchema) : []),
    ),
    ...from(
      "2025-11-25",
      [
        optional(icons, Array.isArray) && asArray(icons).every(isIcon),
        "icons must be an array of icons with a src string",
      ],
      [modern || optional(execution, isObject), "execution must be an object, or left out"],
      [
        modern || optional(asObject(execution).taskSupport, oneOf("forbidden", "optional", "required")),
        "execution.taskSupport must be forbidden, optional or required",
      ],
    ),
  ];
  return expectations.find(([holds]) => !holds)?.[1] ?? null;
}
