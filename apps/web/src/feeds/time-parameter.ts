import { DAY } from "@mcp-trust/core";
import { z } from "zod";
import { BadParameter } from "../site.ts";

/** The years that both Postgres and an ISO text can hold, with room to spare. */
const [EARLIEST, LATEST] = [0, Date.UTC(9999, 0)];

/** An RFC 3339 time, or a UTC day, which stands for its `start` or for its `end`. */
export function timeParameter(query: URLSearchParams, name: string, edge: "start" | "end"): Date | undefined {
  // The plus of an offset arrives as a space unless it was encoded.
  const given = query.get(name)?.trim().toUpperCase() ?? "";
  const text = given.replace(/^(\S{10}) /, "$1T").replace(" ", "+");
  if (text === "") return undefined;
  const isDay = z.iso.date().safeParse(text).success;
  if (!isDay && !z.iso.datetime({ offset: true }).safeParse(text).success)
    throw new BadParameter(
      `${name} must be a day such as 2026-03-01, or a time such as 2026-03-01T14:30:00Z`,
    );
  const time = Date.parse(text) + (isDay && edge === "end" ? DAY : 0);
  return new Date(Math.min(Math.max(time, EARLIEST), LATEST));
}
