import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ExportFolder } from "../src/export/folder.ts";

let [parent, root] = ["", ""];
beforeEach(() => {
  parent = mkdtempSync(join(tmpdir(), "export-"));
  root = join(parent, "site");
  mkdirSync(join(root, "api"), { recursive: true });
});
afterEach(() => rmSync(parent, { recursive: true }));

test("only files that an export wrote are removed, also after one that crashed", async () => {
  writeFileSync(join(root, "api", "mine.json"), "{}");
  await new ExportFolder(root).write("api/stale.json", "{}");
  const next = new ExportFolder(root);
  await next.write("api/fresh.json", "{}");
  expect(await next.finish()).toMatchObject({ written: 1, removed: 1 });
  expect(["mine", "stale", "fresh"].map((name) => existsSync(join(root, "api", `${name}.json`)))).toEqual([
    true,
    false,
    true,
  ]);
});

test("a file stays as it was until its replacement is whole", async () => {
  const folder = new ExportFolder(root);
  await folder.write("a.json", "old");
  async function* failing() {
    yield "x".repeat(1e6);
    throw new Error("the database went away");
  }
  await expect(folder.write("a.json", failing())).rejects.toThrow("went away");
  expect(readFileSync(join(root, "a.json"), "utf8")).toBe("old");
});

test("no path leaves the folder, not even one put into its ledger", async () => {
  writeFileSync(join(parent, "outside"), "");
  writeFileSync(join(root, ".mcp-trust-files"), "../outside\napi/../../outside\n");
  const folder = new ExportFolder(root);
  await expect(folder.write("../outside", "x")).rejects.toThrow();
  await folder.finish();
  expect(readFileSync(join(parent, "outside"), "utf8")).toBe("");
});
