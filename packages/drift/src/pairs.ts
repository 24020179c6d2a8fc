export interface Pairing<Item> {
  pairs: [Item, Item][];
  removed: Item[];
  added: Item[];
}

/**
 * Pairs items that have the same first key, then those left by the second key, and so on. Items
 * that share a key are paired in order, so thousands of namesakes take linear time.
 */
export function pairUp<Item>(
  before: Item[],
  after: Item[],
  ...keys: ((item: Item) => string)[]
): Pairing<Item> {
  const pairing: Pairing<Item> = { pairs: [], removed: before, added: after };
  for (const keyOf of keys) {
    if (pairing.removed.length === 0 || pairing.added.length === 0) break;
    const waiting = new Map<string, number[]>();
    for (const [index, item] of [...pairing.removed.entries()].reverse()) {
      const key = keyOf(item);
      const indexes = waiting.get(key);
      if (indexes) indexes.push(index);
      else waiting.set(key, [index]);
    }
    const taken = new Set<number>();
    const unpaired: Item[] = [];
    for (const item of pairing.added) {
      const index = waiting.get(keyOf(item))?.pop();
      if (index === undefined) unpaired.push(item);
      else {
        taken.add(index);
        pairing.pairs.push([pairing.removed[index] as Item, item]);
      }
    }
    pairing.added = unpaired;
    pairing.removed = pairing.removed.filter((_, index) => !taken.has(index));
  }
  return pairing;
}
