import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { packageFile } from "@mcp-trust/core/package-file";
import pLimit from "p-limit";
import type { Tasks } from "./judge-thread.ts";

/** At worst this much text is judged in about a tenth of a second, so it needs no thread. */
export const INLINE_LENGTH = 10_000;

const oneAtATime = pLimit(1);
let idle: Worker | null = null;

async function run(task: keyof Tasks, input: unknown, signal?: AbortSignal) {
  const thread = idle ?? new Worker(packageFile("dist/judge-thread.js"), { execArgv: [] });
  idle = null;
  thread.ref();
  try {
    thread.postMessage({ task, input: JSON.stringify(input) });
    const [result] = await once(thread, "message", { signal });
    thread.unref();
    idle ??= thread;
    return result;
  } finally {
    if (idle !== thread) await thread.terminate();
  }
}

/**
 * Judging megabytes of hostile text takes seconds, and the probes in flight must not wait for it.
 * Tasks take turns on one thread. A task with a `deadline` cannot wait for its turn: if the thread is
 * busy it starts another, and it rejects when the deadline passes.
 */
export function offThread<Task extends keyof Tasks>(
  task: Task,
  input: Parameters<Tasks[Task]>[0],
  deadline?: AbortSignal,
): Promise<ReturnType<Tasks[Task]>> {
  return deadline ? run(task, input, deadline) : oneAtATime(run, task, input);
}
