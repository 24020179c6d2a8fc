// npm run bench [-- NAME…]. Each benchmark is a script in bench/, run in a process of its own.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./install.mjs";

const LONG = [
  "million",
  "clients",
  "scale",
  "fleet",
  "growth",
  "site",
  "soak",
  "many-lists",
  "renaming",
  "stalled",
  "snapshot",
  "first-export",
  "order",
  "walk",
];
const scriptsIn = (folder) => readdirSync(join(root, folder)).filter((name) => name.endsWith(".ts"));
const all = scriptsIn("bench").map((name) => name.slice(0, -3));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}.`);
  process.exit(1);
}

const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
// Three folders deep, like a package's src/, so that paths relative to the code still hold.
const outdir = join(root, ".cache", "bench", "built");
await build({
  absWorkingDir: root,
  entryPoints: ["bench", "bench/children"].flatMap((folder) =>
    scriptsIn(folder).map((name) => `${folder}/${name}`),
  ),
  entryNames: "[name]",
  outdir,
  bundle: true,
  platform: "node",
  format: "esm",
  external: Object.keys({ ...dependencies, ...devDependencies }),
});

for (const name of asked.length > 0 ? asked : all.filter((one) => !LONG.includes(one))) {
  console.log(`\n# ${name}`);
  const { status } = spawnSync(process.execPath, [join(outdir, `${name}.js`)], {
    cwd: root,
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
