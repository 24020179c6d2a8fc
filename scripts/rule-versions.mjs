// Stored findings and flags are reused until the code that made them changes. Its hash says when it has.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { build } from "esbuild";

/** Of these modules and all that they use. Comments, layout, types and the checkout's path do not count. */
async function hashOf(root, ...modules) {
  const { outputFiles } = await build({
    stdin: {
      contents: modules.map((path) => `export * from "./${path}";`).join("\n"),
      resolveDir: join(root, "packages/judge/src"),
    },
    bundle: true,
    platform: "node",
    format: "esm",
    minify: true,
    write: false,
  });
  return JSON.stringify(createHash("sha256").update(outputFiles[0].contents).digest("hex").slice(0, 16));
}

/** For esbuild's `define`. */
export async function ruleVersions(root) {
  return {
    BUILT_RULES_HASH: await hashOf(root, "rules/index.ts", "rules/finding.ts", "flags/flagging.ts"),
    BUILT_FLAGS_HASH: await hashOf(root, "flags/match.ts"),
  };
}
