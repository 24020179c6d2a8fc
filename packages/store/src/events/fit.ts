import { asObject, clip, type Json, type JsonObject } from "@mcp-trust/core";

const MAX_TEXT_BYTES = 2048;
/** A character takes up to six bytes in JSON. */
const CUT_TEXT_LENGTH = 300;
/** Room for `omitted`. */
const NOTE_BYTES = 300;
/** Left for each longer list, so that it still shows its first items. */
const LEAST_LIST_BYTES = 500;

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function firstItems(items: Json[], bytes: number): Json[] {
  let left = bytes;
  const end = items.findIndex((item) => {
    left -= jsonBytes(item) + 1;
    return left < 0;
  });
  return end === -1 ? items : items.slice(0, end);
}

/**
 * An event's fields in at most this many bytes of JSON. Very long texts are cut, and then the longest
 * lists. `omitted` counts the characters or items that each field has lost, in earlier cuts too.
 */
export function fitFields<Fields extends JsonObject>(fields: Fields, bytes: number): Fields {
  if (jsonBytes(fields) <= bytes) return fields;
  const fitted: JsonObject = { ...fields };
  const omitted = { ...asObject(fields.omitted) };
  const keep = (key: string, whole: string | Json[], part: string | Json[]): void => {
    fitted[key] = part;
    if (part.length < whole.length) omitted[key] = Number(omitted[key] ?? 0) + whole.length - part.length;
  };
  const lists: { key: string; items: Json[]; size: number }[] = [];
  for (const [key, value] of Object.entries(fields)) {
    const size = jsonBytes(value);
    if (typeof value === "string" && size > MAX_TEXT_BYTES) keep(key, value, clip(value, CUT_TEXT_LENGTH));
    if (!Array.isArray(value)) continue;
    lists.push({ key, items: value, size });
    fitted[key] = [];
  }
  let left = bytes - NOTE_BYTES - jsonBytes(fitted);
  for (const [at, { key, items, size }] of lists.sort((a, b) => a.size - b.size).entries()) {
    const longer = lists.length - at - 1;
    const kept = size <= left - longer * LEAST_LIST_BYTES ? items : firstItems(items, left / (longer + 1));
    keep(key, items, kept);
    left -= jsonBytes(kept);
  }
  return { ...fields, ...fitted, ...(Object.keys(omitted).length > 0 && { omitted }) };
}
