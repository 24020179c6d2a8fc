import { asArray, isObject, type Json, type JsonObject, pointerTo } from "@mcp-trust/core";
import { canonical } from "../canonical.ts";
import { type Located, sameValue } from "../values.ts";
import { type Budget, BudgetSpent } from "./budget.ts";
import { resolveReference } from "./references.ts";
import { type Keywords, keywordsOf } from "./spelling.ts";

/** One level of a schema, with references followed and the generator's habits taken out. */
export interface Shape {
  source: Located;
  keywords: Keywords;
  properties: Map<string, Located>;
  /** The alternatives of a union that cannot be said with `type` and `enum` alone. */
  variants: Shape[];
  /** How the schema spells that union. */
  unionKeyword?: "anyOf" | "oneOf";
}

/** These describe a value and do not restrict it. */
export const DESCRIBING = new Set(["title", "description", "default", "examples", "deprecated"]);

const MAX_INDIRECTION = 200;

export function bareShape(source: Located, keywords: Keywords = new Map()): Shape {
  return { source, keywords, properties: new Map(), variants: [] };
}

export function listAt(shape: Shape, keyword: string): Json[] {
  return asArray(shape.keywords.get(keyword)?.value);
}

export function itemsOf(list: Located | undefined): Located[] {
  return asArray(list?.value).map((value, index) => ({
    value,
    pointer: pointerTo(list?.pointer ?? "", index),
  }));
}

function saysOnly(shape: Shape, ...allowed: string[]): boolean {
  const { keywords, properties, variants } = shape;
  if (properties.size > 0 || variants.length > 0 || keywords.size > allowed.length) return false;
  return allowed.every((keyword) => Array.isArray(keywords.get(keyword)?.value));
}

const isNull = (shape: Shape): boolean =>
  saysOnly(shape, "type") && listAt(shape, "type").length === 1 && listAt(shape, "type")[0] === "null";

/** Reads the shapes of one schema. Each object is read once, however many references name it. */
export class ShapeReader {
  readonly #root: Located;
  readonly #budget: Budget;
  readonly #known = new Map<JsonObject, Shape>();

  constructor(root: Located, budget: Budget) {
    this.#root = root;
    this.#budget = budget;
  }

  read(source: Located, depth = 0): Shape {
    const { value, pointer } = source;
    if (value === true) return bareShape(source);
    if (value === false) return bareShape(source, new Map([["type", { value: [], pointer }]]));
    if (!isObject(value)) return bareShape(source, new Map([["schema", source]]));
    const known = this.#known.get(value);
    if (known) return known;
    if (depth > MAX_INDIRECTION) throw new BudgetSpent();
    // A reference that leads back here with no property in between adds nothing.
    this.#known.set(value, bareShape(source));
    const shape = this.#build({ value, pointer }, depth + 1);
    this.#known.set(value, shape);
    return shape;
  }

  #build(source: Located<JsonObject>, depth: number): Shape {
    const shape = bareShape(source, keywordsOf(source));
    const take = (keyword: string, fits: (value: Json) => boolean): Located | undefined => {
      const located = shape.keywords.get(keyword);
      return located && fits(located.value) && shape.keywords.delete(keyword) ? located : undefined;
    };
    const properties = take("properties", isObject);
    for (const [name, value] of Object.entries(properties?.value ?? {})) {
      shape.properties.set(name, { value, pointer: pointerTo(properties?.pointer ?? "", name) });
    }
    const target = resolveReference(this.#root, source.value.$ref);
    if (target) shape.keywords.delete("$ref");
    const parts = [...(target ? [target] : []), ...itemsOf(take("allOf", Array.isArray))];
    const union = take("anyOf", Array.isArray);
    for (const part of parts) this.#absorb(shape, this.read(part, depth));
    if (union) this.#absorb(shape, this.#union(union, depth));
    return shape;
  }

  /** Adds what `part` demands to `shape`. Where both demand something, the second goes under `allOf`. */
  #absorb(shape: Shape, part: Shape): void {
    const clashes: Json[] = [];
    this.#budget.spend(part.keywords.size);
    for (const [keyword, located] of part.keywords) {
      const own = shape.keywords.get(keyword);
      if (!own) shape.keywords.set(keyword, located);
      else if (!DESCRIBING.has(keyword) && !this.#same(own.value, located.value)) {
        if (keyword !== "required") clashes.push({ [keyword]: located.value });
        else shape.keywords.set(keyword, { ...own, value: [own.value, located.value].flat() });
      }
    }
    // Sharing the map lets the comparison see that it has been through these properties before.
    if (shape.properties.size === 0) shape.properties = part.properties;
    else if (part.properties.size > 0) {
      this.#budget.spend(shape.properties.size + part.properties.size);
      for (const [name, { value }] of part.properties) {
        const own = shape.properties.get(name);
        if (own && !this.#same(own.value, value)) clashes.push({ properties: { [name]: value } });
      }
      shape.properties = new Map([...part.properties, ...shape.properties]);
    }
    if (shape.variants.length === 0) {
      shape.variants = part.variants;
      shape.unionKeyword = part.unionKeyword;
    } else if (part.variants.length > 0) clashes.push(part.source.value);
    if (clashes.length === 0) return;
    const all = [...listAt(shape, "allOf"), ...clashes];
    this.#budget.spend(canonical(all).length);
    shape.keywords.set("allOf", { value: all, pointer: shape.source.pointer });
  }

  #same(one: Json, other: Json): boolean {
    this.#budget.spend(canonical(one).length + canonical(other).length);
    return sameValue(one, other);
  }

  #union(source: Located, depth: number): Shape {
    const variants = itemsOf(source).flatMap((item) => {
      const variant = this.read(item, depth);
      this.#budget.spend(variant.variants.length + listAt(variant, "type").length);
      const isNested = variant.variants.length > 0 && variant.keywords.size + variant.properties.size === 0;
      return isNested ? variant.variants : [variant];
    });
    const others = variants.filter((variant) => !isNull(variant));
    const joined = (keyword: string): Json[] =>
      variants.flatMap((variant) => {
        this.#budget.spend(listAt(variant, keyword).length);
        return listAt(variant, keyword);
      });
    const types: Located = { value: [...new Set(joined("type"))].sort(), pointer: source.pointer };
    const shape = bareShape(source);
    const [first] = others;
    if (first && others.length === 1 && first.variants.length === 0) {
      this.#absorb(shape, first);
      if (variants.length > 1 && first.keywords.has("type")) shape.keywords.set("type", types);
    } else if (others.every((variant) => saysOnly(variant, "type"))) {
      shape.keywords.set("type", types);
    } else if (others.every((variant) => saysOnly(variant, "type", "enum"))) {
      shape.keywords.set("type", types).set("enum", { value: joined("enum"), pointer: source.pointer });
    } else {
      shape.variants = variants;
      shape.unionKeyword = source.pointer.endsWith("/oneOf") ? "oneOf" : "anyOf";
    }
    return shape;
  }
}
