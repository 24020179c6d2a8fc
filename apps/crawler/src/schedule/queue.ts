import { deadline, messageOf, SECOND, UserError } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import { Queue, QueueEvents, Worker } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import type { Crawler, Job, Runner } from "../context.ts";
import type { Handler } from "./local-runner.ts";

export const QUEUE_NAME = "mcp-trust-probes";
const REDIS_PATIENCE_MS = 3 * SECOND;

function connect(url: string, options: RedisOptions = {}): Redis {
  const redis = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => SECOND, ...options });
  return redis.on("error", () => {});
}

/** While Redis is down BullMQ waits without an error, for ever. */
async function inTime<Result>(work: Promise<Result>): Promise<Result> {
  const { signal, clear } = deadline(REDIS_PATIENCE_MS);
  const late = new Promise<never>((_resolve, reject) => {
    signal.addEventListener("abort", () => reject(new UserError("Redis (REDIS_URL) does not answer")));
  });
  return Promise.race([work, late]).finally(clear);
}

/** One job to a host: a second, from this scheduler or another, is ignored until the first ends. */
function jobIdOf(host: string): string {
  return `h${sha256(host).slice(0, 24)}`;
}

/** Feeds workers on any machine. Redis holds a small window of jobs and nothing that must survive. */
export function queueRunner({ settings }: Crawler, url: string, onDone: () => void): Runner {
  const [commands, listening] = [connect(url, { enableOfflineQueue: false }), connect(url)];
  const queue = new Queue<Job>(QUEUE_NAME, { connection: commands, streams: { events: { maxLen: 200 } } });
  const events = new QueueEvents(QUEUE_NAME, { connection: listening });
  queue.on("error", () => {});
  events
    .on("error", () => {})
    .on("completed", onDone)
    .on("failed", onDone);
  const hostOfJob = new Map<string, string>();
  return {
    async room() {
      const held = new Set(await inTime(queue.getRanges(["waiting", "active"], 0, -1)));
      for (const id of hostOfJob.keys()) if (!held.has(id)) hostOfJob.delete(id);
      return { free: 2 * settings.concurrency - held.size, hosts: [...hostOfJob.values()] };
    },
    async submit(jobs) {
      // Redis forgets the limit when it loses its data. The claims would hold it anyway.
      await inTime(queue.setGlobalConcurrency(settings.concurrency));
      const additions = jobs.map((data) => {
        const opts = { jobId: jobIdOf(data.host), removeOnComplete: true, removeOnFail: true };
        hostOfJob.set(opts.jobId, data.host);
        return { name: "probe", data, opts };
      });
      await inTime(queue.addBulk(additions));
    },
    async close() {
      await inTime(Promise.all([queue.close(), events.close()])).catch(() => {});
      commands.disconnect();
      listening.disconnect();
    },
  };
}

/** Takes jobs from the queue until it is closed. */
export function startQueueWorker(
  { settings, log }: Crawler,
  url: string,
  handler: Handler,
): () => Promise<void> {
  const connection = connect(url);
  const worker = new Worker<Job>(
    QUEUE_NAME,
    async ({ data }) => {
      if (!handler.resting()) await handler.handle(data);
      const rest = handler.resting();
      if (!rest || worker.isPaused()) return;
      await worker.pause(true);
      void rest.then(() => worker.resume());
    },
    {
      connection,
      concurrency: settings.concurrency,
      // A dead worker's jobs are dropped within 20 s. What was not claimed is offered again.
      lockDuration: 10 * SECOND,
      stalledInterval: 5 * SECOND,
      maxStalledCount: 0,
      runRetryDelay: SECOND,
    },
  );
  let lastWarning = 0;
  worker.on("error", (error) => {
    if (Date.now() - lastWarning < 30 * SECOND) return;
    lastWarning = Date.now();
    log.warn(`the queue is in trouble: ${messageOf(error)}`);
  });
  return async () => {
    await inTime(worker.close()).catch(() => {});
    connection.disconnect();
  };
}

/** Jobs waiting or running; null when Redis does not answer. */
export async function queueDepth(url: string): Promise<number | null> {
  const connection = connect(url, { retryStrategy: () => null });
  const queue = new Queue<Job>(QUEUE_NAME, { connection, skipMetasUpdate: true }).on("error", () => {});
  try {
    return await inTime(queue.getJobCountByTypes("waiting", "active"));
  } catch {
    return null;
  } finally {
    await inTime(queue.close()).catch(() => {});
    connection.disconnect();
  }
}
