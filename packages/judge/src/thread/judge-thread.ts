import { parentPort } from "node:worker_threads";
import { judgeProbe } from "../preflight/judge-probe.ts";
import { concludeMove, concludeRound } from "../record/conclusions.ts";

/** Each is pure, and takes plain JSON. */
const TASKS = { concludeRound, concludeMove, judgeProbe };
export type Tasks = typeof TASKS;

parentPort?.on("message", ({ task, input }: { task: keyof Tasks; input: string }) => {
  parentPort?.postMessage(TASKS[task](JSON.parse(input)));
});
