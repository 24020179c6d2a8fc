import type { EgressOptions, ProxySettings } from "@mcp-trust/egress";
import type { Database, Pace, Upkeep } from "@mcp-trust/store";
import type { Logger } from "pino";

export interface CrawlerSettings extends Omit<Pace, "asOf"> {
  /** A base URL or a file. */
  registry: string;
  /** For how long a page of the registry is asked for again. */
  registryRetryMs: number;
  /** A base URL. Null leaves packages unchecked. */
  osv: string | null;
  match: string[];
  /** Under each of these, every name is its own operator. */
  sharedSuffixes: string[];
  timeoutMs: number;
  /** What a worker must be able to reach before it blames a server. Null turns the check off. */
  controlUrl: string | null;
  redisUrl: string | null;
}

export interface Crawler {
  db: Database;
  upkeep: Upkeep;
  log: Logger;
  settings: CrawlerSettings;
  egress: EgressOptions;
  /** For the registry and OSV alone. */
  proxy?: ProxySettings;
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
}

/** An offer to probe one host. The database decides whether anything comes of it. */
export interface Job {
  host: string;
  asOf: string | null;
  intervalMs: number;
}

/** Carries jobs to the handler: in this process, or through Redis. */
export interface Runner {
  /** How many more jobs it takes now, and the hosts of those it holds. */
  room(): Promise<{ free: number; hosts: string[] }>;
  submit(jobs: Job[]): Promise<void>;
  close(): Promise<void>;
}
