import { canonical } from "../canonical.ts";
import type { Place } from "./difference.ts";
import { listAt, type Shape } from "./shape.ts";

const MAX_GENERATED_TITLE = 100;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Pydantic titles a field with its own name, and a model or an enum with that of its class. */
function hasNoTitleOfItsOwn({ keywords, properties }: Shape, { path, name }: Place): boolean {
  const title = keywords.get("title")?.value;
  if (typeof title !== "string" || title.length > MAX_GENERATED_TITLE) return title === undefined;
  const isClass = path === "" || properties.size > 0 || keywords.has("enum");
  return (
    (isClass && /^[\w[\]-]*$/.test(title)) ||
    lettersOf(title) === lettersOf(name.slice(0, MAX_GENERATED_TITLE))
  );
}

/** Whether the rest of the schemas already says all that their two values of `keyword` say. */
export function isImplied(keyword: string, before: Shape, after: Shape, place: Place): boolean {
  const both = [before, after];
  if (keyword === "title") return both.every((shape) => hasNoTitleOfItsOwn(shape, place));
  if (keyword !== "type") return false;
  const [old, next] = both.map((shape) => canonical(listAt(shape, "type")).replace("integer", "number"));
  // Listed values settle whether a number is whole, and the root of a tool's schema is an object.
  if (both.every((shape) => shape.keywords.has("enum"))) return old === next;
  return (
    place.path === "" &&
    both.every((shape) => canonical(shape.keywords.get("type")?.value ?? ["object"]) === '["object"]')
  );
}
