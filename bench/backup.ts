// The longest that a running embedded index waits during a backup, against the time that the backup takes.
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { openDatabase, verifyBackup } from "@mcp-trust/store";
import { atMost, COMMAND, child, scratchFolder, used } from "./lib/measure.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = Number(process.env.ENDPOINTS ?? 5000);
const folder = scratchFolder();
const [dataDir, file] = [join(folder, "data"), join(folder, "index.backup")];
const world = await startWorld({ endpoints: ENDPOINTS, toolsEach: 5 });
const env = { ...world.env, MCP_TRUST_DATA_DIR: dataDir };
await used([child("import-only")], env);
world.close();

const db = await openDatabase({ databaseUrl: null, dataDir });
await db.prepared(`insert into daily_totals
  select id, current_date - ago, 4, 0, 0, 400, 100 from endpoints, generate_series(0, 399) ago`);
const [size] = await db.prepared("select pg_database_size(current_database()) as bytes");

let [longestMs, isDone] = [0, false];
const backingUp = used([COMMAND, "backup", file], env).finally(() => {
  isDone = true;
});
for (; !isDone; await pause(20)) {
  const startedAt = performance.now();
  await db.write((tx) =>
    tx.prepared("update hosts set started_at = now() where name = 'host-1.bench.localhost'"),
  );
  longestMs = Math.max(longestMs, performance.now() - startedAt);
}
const { wallMs } = await backingUp;
await db.close();
await verifyBackup(file);
console.log(
  `${Math.round(Number(size?.bytes) / 1e6)} MB in ${Math.round(wallMs)} ms; the longest write took ${Math.round(longestMs)} ms`,
);
atMost("longest wait over the backup's time", longestMs / wallMs, 0.05);
