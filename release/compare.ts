import { isObject } from "@mcp-trust/core";

/** Fields that must stay, but whose values may differ: our own sentences, and the time of asking. */
const FREE_VALUES = new Set([
  ...["fix", "message", "reason", "reasons", "sentence", "source", "summary", "title", "detail", "evidence"],
  ...["notice", "generatedAt", "age_seconds"],
]);

/** Where `today` lacks or alters something of `released`. It may have more fields, and more items in a list. */
export function losses(released, today, path = ""): string[] {
  if (Array.isArray(released) && Array.isArray(today)) {
    return released.flatMap((item, at) => {
      const against = (other) => losses(item, other, `${path}[${at}]`);
      return today.some((other) => against(other).length === 0) ? [] : against(today[at]);
    });
  }
  if (isObject(released) && isObject(today)) {
    return Object.entries(released).flatMap(([key, value]) => {
      if (!(key in today)) return `${path}/${key} is gone`;
      return FREE_VALUES.has(key) ? [] : losses(value, today[key], `${path}/${key}`);
    });
  }
  return released === today ? [] : [`${path} was ${JSON.stringify(released)}, is ${JSON.stringify(today)}`];
}

/** The path of each field in a JSON value. */
export function fieldsOf(value, path): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    `${path}.${key}`,
    ...fieldsOf(inner, `${path}.${key}`),
  ]);
}

/** The path of each field that a JSON Schema describes, and each value that it names. */
export function schemaFields(schema, path, root = schema, followed = []): string[] {
  if (!isObject(schema) || followed.includes(schema.$ref)) return [];
  const { $ref, properties = {}, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  const referred = $ref
    ?.split("/")
    .slice(1)
    .reduce((parent, key) => parent[key], root);
  const within = (inner, at) => schemaFields(inner, at, root, $ref ? [...followed, $ref] : followed);
  return [
    ...(schema.enum ?? schema.examples ?? []).map((value) => `${path} = ${value}`),
    ...Object.entries(properties).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...within(inner, `${path}.${key}`),
    ]),
    ...within(items, `${path}[]`),
    ...[referred, ...anyOf, ...oneOf, ...allOf].flatMap((inner) => within(inner, path)),
  ];
}
