import { SECOND } from "@mcp-trust/core";
import { STATES } from "@mcp-trust/judge";
import type { Status } from "./status.ts";

type Reading = number | null | undefined | Status["byState"];

function gauge(name: string, help: string, reading: Reading): string {
  if (reading === null || reading === undefined) return "";
  const samples =
    typeof reading === "number"
      ? [` ${reading}`]
      : STATES.map((state) => `{state="${state}"} ${reading[state] ?? 0}`);
  const full = `mcp_trust_${name}`;
  return `# HELP ${full} ${help}\n# TYPE ${full} gauge\n${samples.map((sample) => `${full}${sample}\n`).join("")}`;
}

function seconds(ms: number | null): number | null {
  return ms === null ? null : ms / SECOND;
}

/** Prometheus text. It is all read from the database, so any one process can speak for the index. */
export function metricsOf(status: Status): string {
  const { lastImport, queue } = status;
  const importAgeMs = lastImport?.finishedAt ? Date.now() - Date.parse(lastImport.finishedAt) : null;
  return [
    gauge("endpoints", "Listed endpoints, by their latest state.", status.byState),
    gauge(
      "probes_last_hour",
      "Endpoints probed in the last hour, by the state found.",
      status.probesInLastHour,
    ),
    gauge("probes_in_flight", "Claims held now.", status.inFlight),
    gauge("due_endpoints", "Endpoints that are due.", status.due),
    gauge("oldest_due_lag_seconds", "How long the oldest due endpoint has waited.", seconds(status.lateMs)),
    gauge("round_projected_seconds", "Projected time for a full round.", seconds(status.projectedMs)),
    gauge("interval_seconds", "The interval that a round should fit into.", seconds(status.intervalMs)),
    gauge("paused_hosts", "Hosts that asked us to wait.", status.pausedHosts),
    gauge("import_age_seconds", "Time since the last finished import.", seconds(importAgeMs)),
    gauge("import_failing", "1 if the last import failed.", Number(Boolean(lastImport?.failure))),
    gauge("workers_cut_off", "Workers that cannot reach the control URL.", status.outages.length),
    gauge("queue_up", "1 if Redis answers.", queue && Number(queue.depth !== null)),
    gauge("queue_depth", "Jobs waiting or running.", queue?.depth),
  ].join("");
}
