import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file of the installed package or the checkout, found from source and from the bundle alike. */
export function packageFile(path: string): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "migrations"))) {
    if (folder === dirname(folder)) throw new Error("the package's migrations folder is missing");
    folder = dirname(folder);
  }
  return join(folder, path);
}
