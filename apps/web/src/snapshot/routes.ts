import { readSnapshotFile } from "@mcp-trust/store/snapshot";
import { json, type Route } from "../site.ts";
import { todaysSnapshot } from "./daily.ts";
import { beginManifest, contentOf, DATA_FILES, manifestShape } from "./files.ts";

const MANIFEST = "data/manifest.json";

/** A server hands out the day's stored snapshot. An export writes its own, which agrees with its other files. */
export const snapshotRoute: Route = {
  pattern: /^data\/(manifest\.json|\w+\.(?:jsonl\.gz|csv))$/,
  async render(site, [name]) {
    if (`data/${name}` !== MANIFEST) return null;
    // A new licence need not wait for tomorrow.
    return json({ ...(await todaysSnapshot(site)).manifest, licence: site.settings.dataLicence ?? null });
  },
  async download(site, [name]) {
    const file = DATA_FILES.find((one) => one.name === name);
    if (!file) return null;
    const { id, manifest } = await todaysSnapshot(site);
    const entry = manifest.files.find((one) => one.name === name);
    return entry
      ? { ...entry, type: file.type, body: readSnapshotFile(site.db, id, file.name, entry.bytes) }
      : null;
  },
  async *files(site, earlier) {
    const manifest = await beginManifest(site);
    for (const file of DATA_FILES)
      yield [`data/${file.name}`, { type: file.type, body: contentOf(file, site, manifest, earlier) }];
    yield [MANIFEST, json(manifest)];
  },
  api: [
    {
      path: MANIFEST,
      summary: "The snapshot's time and licence, and each file's size and digest",
      answer: manifestShape,
    },
    ...DATA_FILES.map(({ name, type, summary }) => ({ path: `data/${name}`, summary, answer: type })),
  ],
};
