export { historyErasedAt } from "./archive.ts";
export * from "./known.ts";
export * from "./outbox.ts";
export * from "./reports.ts";
export * from "./requests.ts";
export { ARCHIVE_MS, type ListEntry, loadList, saveList } from "./saved-list.ts";
export type { NamedUrl, Reach } from "./schema.ts";
export * from "./standing.ts";
export * from "./suspensions.ts";
