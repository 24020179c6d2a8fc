// The build puts this in place of node:crypto for compare.ts, since a browser hashes only asynchronously.
// A diff needs digests only to tell texts apart, and a number for each text does that. None is shown.

const numbers = new Map<string, number>();

export function hash(_algorithm: string, text: string): string {
  if (!numbers.has(text)) numbers.set(text, numbers.size);
  return String(numbers.get(text)).padStart(16, "0");
}
