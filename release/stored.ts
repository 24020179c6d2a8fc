import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { contentsOf, exported, preflight } from "./contents.ts";
import { hostOf } from "./world.ts";

export const CRAWL_AGAIN = ["crawl", "--interval", "0s"];

/** Adds events, a waiver, an opt-out and a preflight pin to an index that has seen the first edition. */
async function fill(product, world) {
  // A changed grade is an event only once a second round confirms it.
  await product.must(CRAWL_AGAIN);
  await product.must(CRAWL_AGAIN);
  const feeds = Object.values(await exported(product));
  const [{ toolHash, kind }] = feeds.find(
    (one) => one.flagMatches && one.host === hostOf("waived"),
  ).flagMatches;
  await product.must(["waive", toolHash, kind, "--reason", "It is about a surprise party."]);
  await product.must(["optout", "add", "--yes", hostOf("excluded")]);
  await preflight(product, world.urlOf("unlisted"));
  return { product, contents: await contentsOf(product) };
}

/** Has a release write each thing that it can store. The single files are in `folder`. */
export async function storeEverything(newProduct, world, databaseUrl) {
  const indexes = [newProduct(), ...(databaseUrl ? [newProduct({ DATABASE_URL: databaseUrl })] : [])];
  await Promise.all(indexes.map((product) => product.must(["crawl"])));
  world.edition = 2;
  const [embedded, postgres] = await Promise.all(indexes.map((product) => fill(product, world)));

  const checker = newProduct();
  const { folder } = checker;
  const urls = ["steady", "hostile", "gated", "paid", "carded"].map(world.urlOf);
  await checker.must(["baseline", ...urls, "--baseline", "lock.json"]);
  await checker.run(["check", ...urls, "--save", "report.json"]);
  await preflight(checker, world.urlOf("unlisted"), "--pins", "pins.json");
  await embedded.product.must(["backup", join(folder, "backup.gz")]);
  writeFileSync(join(folder, "optouts.txt"), await embedded.product.must(["optout", "list"]));
  return { embedded, postgres, folder };
}
