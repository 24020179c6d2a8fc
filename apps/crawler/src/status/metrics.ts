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

function optOutGauges({ optedOutHosts, optOut }: Status): string[] {
  const { imap, smtp, nextSuspensionAt } = optOut;
  const since = (time?: string | null): number | null =>
    time ? seconds(Date.now() - Date.parse(time)) : null;
  const lateness = Math.max(0, since(nextSuspensionAt) ?? 0);
  return [
    gauge("optout_hosts", "Hosts that are excluded or suspended.", optedOutHosts),
    gauge("optout_suspended_hosts", "Hosts suspended without proof.", optOut.suspendedHosts),
    gauge("optout_suspended_urls", "Single URLs suspended without proof.", optOut.suspendedUrls),
    gauge(
      "optout_waiting_requests",
      "Mailed requests that are neither settled nor suspended.",
      optOut.waiting,
    ),
    gauge("optout_over_cap_requests", "Requests that the daily cap left waiting for proof.", optOut.overCap),
    gauge("optout_late_seconds", "How long the oldest due suspension has waited.", lateness),
    gauge("optout_unsent_mails", "Mails in the queue.", optOut.unsentMails),
    gauge(
      "mailbox_up",
      "1 if the last reading of the opt-out mailbox worked.",
      imap && Number(!imap.failure),
    ),
    gauge("mailbox_read_age_seconds", "Time since the mailbox was last read.", since(imap?.workedAt)),
    gauge("smtp_up", "1 if the last mail was taken by the mail server.", smtp && Number(!smtp.failure)),
  ];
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
    gauge("work_ready", "1 if an endpoint is due and its host may be probed.", Number(status.isWorkReady)),
    gauge("oldest_due_lag_seconds", "How long the oldest due endpoint has waited.", seconds(status.lateMs)),
    gauge("round_projected_seconds", "Projected time for a full round.", seconds(status.projectedMs)),
    gauge("interval_seconds", "The interval that a round should fit into.", seconds(status.intervalMs)),
    gauge("paused_hosts", "Hosts that asked us to wait.", status.pausedHosts),
    gauge(
      "paused_operators",
      "Operators paused because three of their hosts asked us to wait.",
      status.pausedOperators,
    ),
    gauge(
      "totals_age_seconds",
      "Time since the endpoints were counted.",
      seconds(Date.now() - Date.parse(status.countedAt)),
    ),
    gauge("import_age_seconds", "Time since the last finished import.", seconds(importAgeMs)),
    gauge("import_failing", "1 if the last import failed.", Number(Boolean(lastImport?.failure))),
    gauge("held_removals", "Names that the registry left out and we keep.", status.heldRemovals.names),
    gauge("workers_cut_off", "Workers that cannot reach the control URL.", status.outages.length),
    gauge("queue_up", "1 if Redis answers.", queue && Number(queue.depth !== null)),
    gauge("queue_depth", "Jobs waiting or running.", queue?.depth),
    ...optOutGauges(status),
  ].join("");
}
