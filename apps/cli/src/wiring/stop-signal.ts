import { once, setMaxListeners } from "node:events";
import { SECOND, UserError } from "@mcp-trust/core";

/** Aborts on Ctrl-C or SIGTERM. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // Each of a scheduler's duties waits on it, and past ten Node would print a warning into the log.
  setMaxListeners(0, controller.signal);
  let firstAt: number | null = null;
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => {
      firstAt ??= Date.now();
      controller.abort(new UserError("stopped before the end"));
      // Under npm one Ctrl-C arrives twice, from the terminal and from npm.
      if (Date.now() - firstAt > SECOND) process.exit(130);
    });
  }
  return controller.signal;
}

export async function whenStopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
