import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ruleVersions } from "../../../../scripts/rule-versions.mjs";

const root = resolve(import.meta.dirname, "../../../..");
const built = await ruleVersions(root);
const code = (source) => `${source}\nglobalThis.edited = true;`;

test.each([
  ["a comment", "rules/tools/tools.ts", (source) => `// A remark.\n\n${source}`, []],
  ["the rubric", "grading/rubric.ts", code, []],
  ["a rule's text", "rules/tools/tools.ts", (source) => source.replace('fix: "', 'fix: "Do: '), ["RULES"]],
  ["what a rule calls", "schemas/walk.ts", code, ["RULES"]],
  ["a flag's pattern", "flags/rules/concealment.ts", code, ["RULES", "FLAGS"]],
])(
  "in another checkout, an edit of %s (%s) moves only the versions it should",
  async (_, file, edit, moved) => {
    const copy = mkdtempSync(join(tmpdir(), "rule-versions-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    cpSync(join(root, "packages/judge/src"), join(copy, "packages/judge/src"), { recursive: true });
    for (const file of ["packages/judge/package.json", "package.json"])
      cpSync(join(root, file), join(copy, file));
    symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
    const path = join(copy, "packages/judge/src", file);
    writeFileSync(path, edit(readFileSync(path, "utf8")));

    const versions = await ruleVersions(copy);
    const differing = Object.keys(built).filter((name) => versions[name] !== built[name]);
    expect(differing).toEqual(moved.map((name) => `BUILT_${name}_HASH`));
  },
);
