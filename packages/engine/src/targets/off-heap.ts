import { deserialize, serialize } from "node:v8";

/** Gives a reader of a copy that is kept as bytes. Parsed, a hundred large files would fill the heap. */
export function offHeap<Value>(value: Value): () => Value {
  const bytes = serialize(value);
  return () => deserialize(bytes);
}
