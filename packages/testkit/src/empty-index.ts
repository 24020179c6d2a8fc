import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Database, openDatabase } from "@mcp-trust/store";
import { copyEmptyData } from "./product.ts";

export interface TestDatabase {
  db: Database;
  folder: string;
  close(): Promise<void>;
}

/** An empty index: in this Postgres database, or embedded. */
export async function emptyIndex(databaseUrl: string | null = null): Promise<TestDatabase> {
  const folder = mkdtempSync(join(tmpdir(), "mcp-trust-store-"));
  const dataDir = join(folder, "data");
  if (!databaseUrl) copyEmptyData(dataDir);
  const db = await openDatabase({ databaseUrl, dataDir });
  const close = async (): Promise<void> => {
    await db.close(0);
    rmSync(folder, { recursive: true, force: true });
  };
  return { db, folder, close };
}
