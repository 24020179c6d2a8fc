import { canonical, sha256 } from "../canonical.ts";
import { type Pairing, pairUp } from "../pairs.ts";
import type { Budget } from "./budget.ts";
import { bareShape, DESCRIBING, listAt, type Shape, type ShapeReader } from "./shape.ts";

/** A union and nothing else, as opposed to an object that has a rule such as "a or b is required". */
export function isPureUnion(shape: Shape): boolean {
  return shape.variants.length > 0 && shape.properties.size === 0 && !shape.keywords.has("type");
}

/** A plain schema as a union with one variant a type, to compare it with a real union. */
export function asUnion(shape: Shape, budget: Budget): Shape {
  const keywords = [...shape.keywords];
  const variants = listAt(shape, "type").map((type): Shape => {
    budget.spend(keywords.length);
    const restricting = type === "null" ? [] : keywords.filter(([keyword]) => !DESCRIBING.has(keyword));
    const variant = bareShape(shape.source, new Map(restricting));
    variant.keywords.set("type", { value: [type], pointer: shape.source.pointer });
    return type === "object" ? { ...variant, properties: shape.properties } : variant;
  });
  const describing = keywords.filter(([keyword]) => DESCRIBING.has(keyword));
  return { ...bareShape(shape.source, new Map(describing)), variants };
}

export interface Variant {
  shape: Shape;
  /** From the most exact to the loosest. */
  likenesses: string[];
}

/** A tag is a property with one allowed value, such as `kind: "circle"`. */
function tagsOf(shape: Shape, reader: ShapeReader): string[] {
  return [...shape.properties].flatMap(([name, property]) => {
    const values = listAt(reader.read(property), "enum");
    return values.length === 1 ? [canonical([name, values])] : [];
  });
}

export function describeVariants({ variants }: Shape, reader: ShapeReader, budget: Budget): Variant[] {
  return variants.map((shape) => {
    const type = canonical(listAt(shape, "type")).replace("integer", "number");
    const values = listAt(shape, "enum");
    const tags = tagsOf(shape, reader).sort();
    const names = [...shape.properties.keys()].sort();
    const tagged = canonical([type, tags, values.length === 1 ? values : []]);
    const outline = canonical([tagged, names, values, listAt(shape, "required")]);
    const exact = canonical([outline, shape.source.value]);
    budget.spend(exact.length / 4);
    return { shape, likenesses: [exact, outline, tagged].map(sha256) };
  });
}

/** Variants have no names and their order means nothing, so each is paired with its closest match. */
export function pairVariants(before: Variant[], after: Variant[]): Pairing<Variant> {
  const keys = [0, 1, 2].map((level) => (variant: Variant) => variant.likenesses[level] ?? "");
  return pairUp(before, after, ...keys);
}
