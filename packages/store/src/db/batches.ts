import { setImmediate } from "node:timers/promises";

export function* inSlices<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** The first items that together hold no more than so many bytes, then the next. One may be larger, alone. */
export function* withinBytes<Item extends { bytes: number | null }>(
  items: Item[],
  most: number,
): Generator<Item[]> {
  let [batch, total]: [Item[], number] = [[], 0];
  for (const item of items) {
    if (batch.length > 0 && total + (item.bytes ?? 0) > most) {
      yield batch;
      [batch, total] = [[], 0];
    }
    batch.push(item);
    total += item.bytes ?? 0;
  }
  if (batch.length > 0) yield batch;
}

/** Reads a table in key order, a page at a time, so that nothing holds the database for long. */
export async function* inPages<Row>(read: (after: string) => Promise<Row[]>, keyOf: (row: Row) => string) {
  for (let rows = await read(""); ; ) {
    const last = rows.at(-1);
    if (last === undefined) return;
    yield rows;
    rows = await read(keyOf(last));
  }
}

/** The items of each batch. The database reads the next batch while the caller works on this one. */
export async function* readAhead<Item>(batches: AsyncIterable<Item[]>): AsyncGenerator<Item> {
  const reader = batches[Symbol.asyncIterator]();
  let next = reader.next();
  try {
    for (let batch = await next; !batch.done; batch = await next) {
      next = reader.next();
      // A failure is thrown when its batch is due.
      next.catch(() => {});
      let turnAt = 0;
      for (const item of batch.value) {
        // A read of several queries gets on only while the event loop turns.
        if (performance.now() >= turnAt) {
          await setImmediate();
          turnAt = performance.now() + 1;
        }
        yield item;
      }
    }
  } finally {
    await reader.return?.();
  }
}

/** What `read` gives for each slice of the keys. */
export function readInSlices<Key, Item>(
  keys: Key[],
  size: number,
  read: (some: Key[]) => Promise<Item[]>,
): AsyncGenerator<Item> {
  async function* batches(): AsyncGenerator<Item[]> {
    for (const some of inSlices(keys, size)) yield await read(some);
  }
  return readAhead(batches());
}
