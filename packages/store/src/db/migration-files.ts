import { packageFile } from "@mcp-trust/core/package-file";
import { readMigrationFiles } from "drizzle-orm/migrator";

/** The statements of each migration. A schema's version is the number of them applied. */
export function migrations(): string[][] {
  return readMigrationFiles({ migrationsFolder: packageFile("migrations") }).map((file) => file.sql);
}
