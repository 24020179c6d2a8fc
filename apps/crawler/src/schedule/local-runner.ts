import pLimit from "p-limit";
import type { Job, Runner } from "../context.ts";

export interface Handler {
  handle(job: Job): Promise<void>;
  /** Null while it takes jobs; else a promise of when it will again. */
  resting(): Promise<void> | null;
}

/** Runs jobs in this process. It holds no more than it can start, so each is the freshest choice. */
export function localRunner(handler: Handler, concurrency: number, onDone: () => void): Runner {
  const limit = pLimit(concurrency);
  const hosts = new Set<string>();
  return {
    async room() {
      return { free: handler.resting() ? 0 : concurrency - hosts.size, hosts: [...hosts] };
    },
    async submit(jobs) {
      for (const job of jobs) {
        hosts.add(job.host);
        void limit(handler.handle, job).then(() => {
          hosts.delete(job.host);
          onDone();
        });
      }
    },
    async close() {
      limit.clearQueue();
    },
  };
}
