import { styleText } from "node:util";
import { visible } from "@mcp-trust/core";
import { type Logger, pino } from "pino";

const COLOURS: Record<string, "red" | "yellow"> = { error: "red", warn: "yellow" };

/** Takes a progress bar off the line before anything else is written there. */
export const CLEAR_LINE = "\r\x1b[K";

function forPeople(line: string): void {
  const { level, time, msg } = JSON.parse(line);
  const colour = process.stderr.hasColors() ? COLOURS[level] : undefined;
  const text = visible(String(msg));
  const clock = new Date(time).toTimeString().slice(0, 8);
  process.stderr.write(`${CLEAR_LINE}${clock} ${colour ? styleText(colour, text) : text}\n`);
}

/** To standard error: plain lines on a terminal, JSON elsewhere. */
export function createLog(level: string): Logger {
  const options = {
    level,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino(options, process.stderr.isTTY ? { write: forPeople } : process.stderr);
}
