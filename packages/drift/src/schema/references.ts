import { isObject, type Json, pointerTo } from "@mcp-trust/core";
import { type Located, member } from "../values.ts";

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

/** What a `$ref` such as `#/$defs/Address` names inside `root`. Other documents are never fetched. */
export function resolveReference(root: Located, reference: Json | undefined): Located | undefined {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  let { value, pointer } = root;
  for (const step of decoded(reference).split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    const next = Array.isArray(value) ? value[Number(key)] : isObject(value) ? member(value, key) : undefined;
    if (next === undefined) return undefined;
    value = next;
    pointer = pointerTo(pointer, key);
  }
  return { value, pointer };
}
