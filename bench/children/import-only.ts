import { readSettings } from "../../apps/cli/src/command-line/settings.ts";
import { crawlerFor, withDatabase } from "../../apps/cli/src/wiring/crawler.ts";
import { createLog } from "../../apps/cli/src/wiring/log.ts";
import { importOnce } from "../../apps/crawler/src/import/registry.ts";

// A crawl probes while it imports, so the import is timed here alone.
const settings = readSettings(new Map(), process.env);
await withDatabase(settings, (db) =>
  importOnce(crawlerFor(db, settings, createLog("error"), new AbortController().signal), { onBatch() {} }),
);
