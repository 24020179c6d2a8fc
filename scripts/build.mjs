// Bundles the workspaces into dist/. Most third-party packages stay outside: PGlite cannot be bundled.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { installIfNeeded, root } from "./install.mjs";

installIfNeeded();
const { build } = await import("esbuild");
const { ruleVersions } = await import("./rule-versions.mjs");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const dist = join(root, "dist");
const shared = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  platform: "node",
  format: "esm",
  write: false,
  define: await ruleVersions(root),
};

const program = await build({
  ...shared,
  entryPoints: {
    main: "apps/cli/src/main.ts",
    index: "packages/engine/src/library.ts",
    "judge-thread": "packages/judge/src/thread/judge-thread.ts",
    "database-thread": "packages/store/src/db/embedded/thread.ts",
  },
  target: "node20",
  splitting: true,
  external: Object.keys(dependencies),
});
const launcher = await build({
  ...shared,
  entryPoints: { "mcp-trust": "apps/cli/src/bin.ts" },
  target: "node12.17",
  supported: { "dynamic-import": true },
  plugins: [
    {
      name: "main-stays-apart",
      setup: (hooks) =>
        hooks.onResolve({ filter: /main\.ts$/ }, () => ({ path: "./main.js", external: true })),
    },
  ],
});

// One file, with the small libraries inside: finding and compiling modules would take most of a check.
const INLINED = ["commander", "diff", "ipaddr.js", "jsonc-parser", "p-limit", "undici"];
const checker = await build({
  ...shared,
  entryPoints: { checker: "apps/cli/src/checker.ts" },
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  target: "node20",
  minify: true,
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
});

// For any runtime: a Node built-in among their imports fails the build.
const portable = await build({
  ...shared,
  entryPoints: { browser: "packages/card/src/browser.ts", validate: "packages/card/src/validator.ts" },
  platform: "neutral",
  target: "es2023",
  minify: true,
});

// What the site sends to browsers. pages/assets.ts reads these.
const assets = await build({
  ...shared,
  entryPoints: ["style.css", "site.ts", "search.ts", "compare.ts", "icon.svg"].map(
    (name) => `apps/web/src/assets/${name}`,
  ),
  entryNames: "asset-[name]",
  loader: { ".svg": "copy" },
  alias: { "node:crypto": "./apps/web/src/assets/text-numbers.ts" },
  platform: "browser",
  format: "iife",
  target: "es2023",
  minify: true,
});

function declarations(name, packages, exported) {
  const types = packages.map((one) => readFileSync(join(root, "packages", one, "src/report.ts"), "utf8"));
  const constants = exported.map((one) => `export declare const ${one};\n`);
  return { path: join(dist, `${name}.d.ts`), contents: [...types, ...constants].join("\n") };
}

const VALIDATE = "validateCard: ValidateCard";
const DISCOVER = ["checkDiscovery: CheckDiscovery", "SPEC_REFS: Record<string, SpecRef>", VALIDATE];

// Each file is replaced in one step, since an index may be running from this folder.
const files = [
  ...program.outputFiles,
  ...launcher.outputFiles,
  ...checker.outputFiles,
  ...portable.outputFiles,
  ...assets.outputFiles,
  declarations("index", ["core", "card"], ["check: Check", ...DISCOVER]),
  declarations("browser", ["card"], DISCOVER),
  declarations("validate", ["card"], [VALIDATE, "cardValidator: () => ValidateCard"]),
];
mkdirSync(dist, { recursive: true });
for (const { path, contents } of files) {
  const scratch = join(dist, `.${process.pid}`);
  writeFileSync(scratch, contents, { mode: path.endsWith("mcp-trust.js") ? 0o755 : 0o644 });
  renameSync(scratch, path);
}
const current = new Set(files.map(({ path }) => basename(path)));
for (const name of readdirSync(dist)) {
  if (/\.(?:js|bytecode)$/.test(name) && !current.has(name)) rmSync(join(dist, name), { force: true });
}
