import { asObject, clip, isObject, type Json } from "@mcp-trust/core";
import { canonical } from "../canonical.ts";
import { forEachString, identityOf, type Located } from "../values.ts";
import { Budget, BudgetSpent } from "./budget.ts";
import { isConstraint } from "./constraints.ts";
import type { Place, SchemaDifference, SchemaEdit } from "./difference.ts";
import { isImplied } from "./implied.ts";
import { isName, keywordEdits } from "./keyword-edits.ts";
import { resolveReference } from "./references.ts";
import { itemsOf, listAt, type Shape, ShapeReader } from "./shape.ts";
import { asUnion, describeVariants, isPureUnion, pairVariants } from "./variants.ts";
import { type Term, termsIn } from "./vocabulary.ts";

interface Step {
  before: Shape;
  after: Shape;
  place: Place;
}

const ROOT: Place = { path: "", name: "" };
const MAX_PATH = 120;
/** What one pair of shapes costs to visit, in characters. */
const STEP_COST = 48;

/** Keywords that hold a schema for part of the value, and how a path shows that part. */
const PARTS = new Map([
  ["items", "[]"],
  ["contains", "[]"],
  ["additionalProperties", ".*"],
  ["propertyNames", ".*"],
  ["then", ""],
  ["else", ""],
]);

function propertyPlace({ path }: Place, name: string): Place {
  return { name, path: clip(`${path}${path && "."}${clip(name, MAX_PATH)}`, MAX_PATH) };
}

const sortedUnion = (one: Iterable<string>, other: Iterable<string>): string[] =>
  [...new Set([...one, ...other])].sort();

/** Walks two schemas side by side, with a queue since references can chain deeper than any stack. */
class Comparison {
  readonly found: SchemaDifference[] = [];
  readonly #before: Located;
  readonly #after: Located;
  readonly #budget: Budget;
  readonly #old: ShapeReader;
  readonly #new: ShapeReader;
  readonly #queue: Step[] = [];
  readonly #compared = new Map<object | undefined, Set<object | undefined>>();
  readonly #searched = new Set<Json>();

  constructor(before: Located, after: Located) {
    this.#before = before;
    this.#after = after;
    this.#budget = new Budget(canonical(before.value).length + canonical(after.value).length);
    this.#old = new ShapeReader(before, this.#budget);
    this.#new = new ShapeReader(after, this.#budget);
  }

  run(): void {
    this.#descend(this.#before, this.#after, ROOT);
    for (const step of this.#queue) this.#compare(step);
    this.#reportUnreachedProse();
  }

  #descend(before: Located, after: Located, place: Place): void {
    this.#queue.push({ before: this.#old.read(before), after: this.#new.read(after), place });
  }

  /** True once for a pair, which ends cycles and reports an edit to a shared definition once. */
  #isNewPair(before: object | undefined, after: object | undefined): boolean {
    const partners = this.#compared.get(before) ?? new Set();
    if (partners.has(after)) return false;
    this.#compared.set(before, partners.add(after));
    return true;
  }

  #report(edit: SchemaEdit, place: Place, before: Located | undefined, after: Located | undefined): void {
    const pointer = (after ?? before)?.pointer ?? "";
    this.#budget.spend(pointer.length + canonical([before?.value ?? null, after?.value ?? null]).length);
    this.found.push({ ...edit, ...place, pointer, before: before?.value, after: after?.value });
  }

  #termsIn(name: string, { value }: Located): Term[] {
    return termsIn(this.#after.value, { name, schema: value }, this.#searched);
  }

  #compare({ before, after, place }: Step): void {
    this.#budget.spend(STEP_COST);
    if (!this.#isNewPair(before, after)) return;
    const facing = (shape: Shape, other: Shape): Shape =>
      isPureUnion(other) && shape.variants.length === 0 && shape.keywords.has("type")
        ? asUnion(shape, this.#budget)
        : shape;
    const step = { before: facing(before, after), after: facing(after, before), place };
    for (const keyword of sortedUnion(step.before.keywords.keys(), step.after.keywords.keys())) {
      this.#compareKeyword(keyword, step);
    }
    if (this.#isNewPair(step.before.properties, step.after.properties)) this.#compareProperties(step);
    if (this.#isNewPair(step.before.variants, step.after.variants)) this.#compareVariants(step);
  }

  #compareKeyword(keyword: string, step: Step): void {
    const { place } = step;
    const [before, after] = [step.before.keywords.get(keyword), step.after.keywords.get(keyword)];
    this.#budget.spend(1);
    if (!this.#isNewPair(before, after)) return;
    const part = PARTS.get(keyword);
    if (part !== undefined && before && after && isObject(before.value) && isObject(after.value)) {
      this.#descend(before, after, { ...place, path: clip(place.path + part, MAX_PATH) });
      return;
    }
    const [oldSlots, newSlots] = keyword === "prefixItems" ? [itemsOf(before), itemsOf(after)] : [[], []];
    if (oldSlots.length > 0 && oldSlots.length === newSlots.length) {
      this.#budget.spend(oldSlots.length);
      for (const [index, slot] of oldSlots.entries()) {
        this.#descend(slot, newSlots[index] ?? slot, {
          ...place,
          path: clip(`${place.path}[${index}]`, MAX_PATH),
        });
      }
      return;
    }
    this.#budget.spend(canonical([before?.value ?? null, after?.value ?? null]).length);
    if (keyword === "required") this.#compareRequired(step);
    if (after && isConstraint(keyword)) this.#followReferences(after, place);
    if (isImplied(keyword, step.before, step.after, place)) return;
    for (const edit of keywordEdits(keyword, before?.value, after?.value)) {
      this.#report(edit, place, before, after);
    }
  }

  /** A keyword such as `not` is compared as text, but what it refers to can change beneath it. */
  #followReferences(holder: Located, place: Place): void {
    forEachString(holder, ({ value }, key) => {
      if (key !== "$ref") return;
      const [old, next] = [resolveReference(this.#before, value), resolveReference(this.#after, value)];
      if (old && next) this.#descend(old, next, place);
    });
  }

  #compareProperties({ before, after, place }: Step): void {
    const required = new Set(listAt(after, "required"));
    this.#budget.spend(required.size);
    for (const name of sortedUnion(before.properties.keys(), after.properties.keys())) {
      this.#budget.spend(name.length + 1);
      const [old, next] = [before.properties.get(name), after.properties.get(name)];
      const inner = propertyPlace(place, name);
      if (old && next) this.#descend(old, next, inner);
      else if (!next) this.#report({ kind: "property_removed" }, inner, old, next);
      else {
        const terms = [{ name, schema: next.value }, ...this.#termsIn(name, next)];
        this.#report({ kind: "property_added", required: required.has(name), terms }, inner, old, next);
      }
    }
  }

  #compareRequired({ before, after, place }: Step): void {
    const namesIn = (shape: Shape): Set<string> => new Set(listAt(shape, "required").filter(isName));
    const [was, is] = [namesIn(before), namesIn(after)];
    const pointer = (after.keywords.get("required") ?? before.keywords.get("required"))?.pointer ?? "";
    for (const name of sortedUnion(was, is)) {
      // A property that came or went is reported as that.
      if (was.has(name) === is.has(name) || before.properties.has(name) !== after.properties.has(name))
        continue;
      const property = after.properties.get(name);
      const hasDefault = asObject(property?.value).default !== undefined;
      const state = (required: boolean): Located => ({
        value: required ? "required" : "optional",
        pointer: property?.pointer ?? pointer,
      });
      const edit: SchemaEdit = { kind: is.has(name) ? "required" : "optional", hasDefault };
      this.#report(edit, propertyPlace(place, name), state(was.has(name)), state(is.has(name)));
    }
  }

  #compareVariants({ before, after, place }: Step): void {
    if (before.variants.length === 0 && after.variants.length === 0) return;
    if (before.variants.length === 0 || after.variants.length === 0) {
      const unionIn = ({ variants, source }: Shape): Located | undefined =>
        variants.length > 0 ? source : undefined;
      const direction = after.variants.length > 0 ? "narrowed" : "widened";
      this.#report(
        { kind: "constraint", keyword: after.unionKeyword ?? before.unionKeyword ?? "anyOf", direction },
        place,
        unionIn(before),
        unionIn(after),
      );
      return;
    }
    const { pairs, removed, added } = pairVariants(
      describeVariants(before, this.#old, this.#budget),
      describeVariants(after, this.#new, this.#budget),
    );
    for (const [old, next] of pairs) this.#queue.push({ before: old.shape, after: next.shape, place });
    for (const { shape } of removed)
      this.#report({ kind: "variant_removed" }, place, shape.source, undefined);
    for (const { shape } of added) {
      const terms = this.#termsIn(place.name, shape.source);
      this.#report({ kind: "variant_added", terms }, place, undefined, shape.source);
    }
  }

  /** A model reads all of a schema, also an unused definition or a description that another overrides. */
  #reportUnreachedProse(): void {
    const known = new Set<string>();
    const accountedFor = [this.#before.value, this.found.map((difference) => difference.after ?? null)];
    forEachString({ value: accountedFor, pointer: "" }, ({ value }) => known.add(identityOf(value)));
    for (const schema of this.#searched) known.add(identityOf(asObject(schema).description ?? null));
    forEachString(this.#after, (text, keyword) => {
      const isProse =
        keyword === "description" || (/\s/.test(text.value) && !["title", "pattern"].includes(keyword));
      if (!isProse || text.value === "" || known.has(identityOf(text.value))) return;
      this.#report({ kind: "note", keyword }, ROOT, undefined, text);
    });
  }
}

/** What differs in meaning between two JSON Schemas. Nothing, when one only restates the other. */
export function schemaDifferences(before: Json, after: Json, pointer: string): SchemaDifference[] {
  const comparison = new Comparison({ value: before, pointer }, { value: after, pointer });
  try {
    comparison.run();
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    comparison.found.push({ kind: "unfinished", ...ROOT, pointer, before, after });
  }
  return comparison.found;
}
