import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packageFile } from "@mcp-trust/store";
import pLimit from "p-limit";
import type { CONCLUSIONS } from "./conclusions.ts";

type Tasks = typeof CONCLUSIONS;

const oneAtATime = pLimit(1);
let thread: Worker | null = null;

/** Judging megabytes of hostile text takes seconds, and the probes in flight must not wait for it. */
export function offThread<Task extends keyof Tasks>(
  task: Task,
  input: Parameters<Tasks[Task]>[0],
): Promise<ReturnType<Tasks[Task]>> {
  return oneAtATime(async () => {
    thread ??= new Worker(packageFile("dist/judge-thread.js"), { execArgv: [] });
    try {
      thread.postMessage({ task, input: JSON.stringify(input) });
      return (await once(thread, "message"))[0];
    } catch (error) {
      thread = null;
      throw error;
    } finally {
      thread?.unref();
    }
  });
}
